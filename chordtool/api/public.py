"""Where the names of `chordtool` come from."""

# ruff: noqa: F401

from chordtool.align.scoring import Scoring
from chordtool.api.arguments import SkipWarning
from chordtool.api.experiments import anneal, evaluate, fcc, fcc_scores, qbn
from chordtool.api.searching import dupes, query
from chordtool.api.songs import export, extract_songs, index, info, remove, simplify
from chordtool.daemon.client import Client, DaemonError
from chordtool.daemon.library import Library
from chordtool.errors import ChordtoolError, InputError, UsageError
from chordtool.search.hit import Hit
from chordtool.search.query import Query
from chordtool.song import Song

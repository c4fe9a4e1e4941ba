"""Where the names of `chordtool` come from."""

# ruff: noqa: F401

from chordtool.align.scoring import Scoring
from chordtool.api.experiments import anneal, evaluate, fcc, fcc_scores, qbn
from chordtool.api.extracting import extract_files, extract_songs, simplify
from chordtool.api.reader import SkipWarning
from chordtool.api.searching import dupes, query, stats
from chordtool.api.songs import compare, scan, show
from chordtool.api.storing import export, index, info, remove
from chordtool.daemon.client import Client, DaemonError
from chordtool.errors import ChordtoolError, InputError, UsageError
from chordtool.library.library import Library
from chordtool.search.hit import Hit
from chordtool.search.query import Query
from chordtool.search.stats_query import StatsQuery
from chordtool.song import Song

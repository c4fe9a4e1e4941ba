"""The McGill Billboard songs, and mir_eval's scores on them."""

import csv
import zlib
from dataclasses import dataclass

import mir_eval
import numpy as np

from benchmarks.common import DATA
from benchmarks.corpus import billboard_chroma

FOLDER = DATA / "billboard"
_HELD_OUT_ONE_IN = 10


@dataclass(frozen=True)
class Annotated:
    chroma: np.ndarray
    spans: list


def load(part):
    """The songs of `fit` or `held-out`, which make up the `train` split, or of `test`."""
    ids = (row["id"] for row in song_table() if _part_of(row) == part)
    return [Annotated(billboard_chroma(song_id), _truth(song_id)) for song_id in ids]


def song_table():
    with open(FOLDER / "songs.tsv", encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def _part_of(row):
    if row["split"] != "train":
        return row["split"]
    # By title, since the set holds some songs twice.
    return "fit" if zlib.crc32(row["title"].lower().encode()) % _HELD_OUT_ONE_IN else "held-out"


def _truth(song_id):
    rows = map(str.split, (FOLDER / "truth" / f"{song_id}.lab").read_text().splitlines())
    return [(float(row[0]), float(row[1]), row[2]) for row in rows if row]


def scores(truths, estimates, metrics=("majmin", "sevenths", "majmin_inv")):
    """For each of mir_eval's comparisons, the share of all comparable time on which the spans agree."""
    durations = {}
    for truth, estimate in zip(truths, estimates, strict=True):
        bounds = np.unique([time for span in (*truth, *estimate) for time in span[:2]])
        bounds = bounds[(bounds >= truth[0][0]) & (bounds <= truth[-1][1])]
        middles = (bounds[1:] + bounds[:-1]) / 2
        pairs = zip(labels_at(truth, middles), labels_at(estimate, middles), strict=True)
        for pair, duration in zip(pairs, np.diff(bounds), strict=True):
            durations[pair] = durations.get(pair, 0) + duration
    weights, labels = np.array(list(durations.values())), list(map(list, zip(*durations, strict=True)))
    return {
        metric: float(mir_eval.chord.weighted_accuracy(getattr(mir_eval.chord, metric)(*labels), weights))
        for metric in metrics
    }


def labels_at(spans, times):
    """The label at each time; N outside the spans."""
    rows = np.searchsorted([span[0] for span in spans], times, "right") - 1
    return [
        spans[row][2] if row >= 0 and time < spans[row][1] else "N"
        for row, time in zip(rows.tolist(), times.tolist(), strict=True)
    ]

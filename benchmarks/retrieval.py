"""How well the default ranking finds versions, and whether `expect` means what it says."""

import tempfile
from itertools import combinations

import av
import numpy as np

from benchmarks.common import DATA, ace_identities, ace_songs, print_table
from benchmarks.corpus import chordino_labels as recordings
from benchmarks.corpus import in_design_half as in_fitted_half
from benchmarks.corpus import lakh
from chordtool.collection import Collection
from chordtool.experiments.evaluation import evaluate
from chordtool.extract.files import extract_file
from chordtool.extract.options import ExtractOptions
from chordtool.search.dupes import find_groups
from chordtool.search.query import Query
from chordtool.search.searcher import Searcher


def classes_of(songs, names):
    return {songs.id(row): name for row, name in enumerate(names.tolist())}


def versions(searcher, classes):
    for task, (songs, names) in (("MIDI finds MIDI", lakh()), ("recording finds MIDI", recordings())):
        fitted = np.array([in_fitted_half(name) for name in names])
        halves = []
        for rows in (np.flatnonzero(~fitted), np.flatnonzero(fitted)):
            asked = songs.take(rows)
            halves.append(evaluate(searcher, classes, None, asked, classes_of(asked, names[rows])))
        counts = [half.queries for half in halves]
        both = np.average([half.over_queries for half in halves], axis=0, weights=counts)
        for part, count, measures in (
            ("all", sum(counts), both),
            ("unseen half", counts[0], halves[0].over_queries),
        ):
            yield {"task": task, "classes": part, "queries": count} | {
                name: f"{value:.3f}"
                for name, value in zip(halves[0].over_queries._fields, measures, strict=True)
            }


def own_annotation_first():
    searcher, identities = Searcher(ace_songs("Ground-Truth")), ace_identities()
    first = identities[[searcher.ranking(song, 1)[0] for song in ace_songs("CM1")]] == identities
    return f"{first.mean():.3f} (unseen half {first[identities % 2 == 1].mean():.3f})"


def write_excerpt(source, start, target):
    """30 seconds, played 6% faster, which also makes them a semitone higher, as a 96 kbit/s MP3."""
    with av.open(str(source)) as container:
        resampler = av.AudioResampler("fltp", "mono", round(44100 / 1.06))
        frames = [part for frame in container.decode(audio=0) for part in resampler.resample(frame)]
    samples = np.concatenate([frame.to_ndarray() for frame in frames], axis=1)
    frame = av.AudioFrame.from_ndarray(samples[:, start * 41604 :][:, : 30 * 44100].copy(), "fltp", "mono")
    frame.sample_rate = 44100
    with av.open(target, "w") as container:
        stream = container.add_stream("libmp3lame", rate=44100, layout="mono", bit_rate=96_000)
        container.mux([*stream.encode(frame), *stream.encode(None)])


def excerpts_first(engine):
    options, sources, found = ExtractOptions(engine), sorted((DATA / "audio").iterdir()), []
    songs = Collection.of(extract_file(str(source), options) for source in sources)
    searcher = Searcher(Collection.join([ace_songs("CM1"), songs]))
    with tempfile.TemporaryDirectory() as folder:
        for source, song in zip(sources, songs, strict=True):
            for start in np.linspace(0, song.chords[-1][1] - 33, 5).astype(int):
                write_excerpt(source, start, f"{folder}/excerpt.mp3")
                hits = searcher.search(Query(song=extract_file(f"{folder}/excerpt.mp3", options), top=1))
                found.append(hits[0].id == song.id)
    return f"{sum(found)} of {len(found)}"


def false_alarms(searcher, rows):
    hits = (searcher.search(Query(like=searcher.songs.id(row), top=1)) for row in rows)
    return np.array([found[0].expect < 0.1 for found in hits if found])


def small_store_false_alarms(songs, loners, size, stores):
    random = np.random.default_rng(size)
    parts = (songs.take(random.choice(loners, size, replace=False)) for _ in range(stores))
    return np.concatenate([false_alarms(Searcher(part), range(3)) for part in parts]).mean()


def grouping(searcher, classes):
    groups = find_groups(searcher)
    found = {pair for group in groups for pair in combinations([member.id for member in group], 2)}
    true = {(a, b) for a, b in combinations(sorted(classes), 2) if classes[a] == classes[b]}
    return f"precision {len(found & true) / len(found):.3f}, recall {len(found & true) / len(true):.3f}"


def main():
    songs, names = lakh()
    searcher, classes = Searcher(songs), classes_of(songs, names)
    print_table(versions(searcher, classes))
    loners = np.flatnonzero(((names[:, None] == names).sum(axis=1) == 1) & (songs.codes.lengths > 1))
    alarms, unseen = false_alarms(searcher, loners), [not in_fitted_half(name) for name in names[loners]]
    print(f"Loners with expect < 0.1: {alarms.mean():.3f} (unseen half {alarms[unseen].mean():.3f})")
    for size in (3, 30):
        print(f"  in stores of {size}: {small_store_false_alarms(songs, loners, size, 60):.3f}")
    print(f"Pairs that dupes groups: {grouping(searcher, classes)}")
    print(f"Chordino finds its own annotation first: {own_annotation_first()}")
    for engine in ("chordino", "native"):
        print(f"Faster, higher excerpts find their source first ({engine}): {excerpts_first(engine)}")


if __name__ == "__main__":
    main()

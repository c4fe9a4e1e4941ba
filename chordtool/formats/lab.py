"""Writes `.lab` files. The reader of tables reads them."""

from chordtool.song import Song, Span


def lasting_spans(song: Song) -> list[Span]:
    """To the microsecond, and without the spans of no length that mir_eval refuses."""
    rounded = ((round(float(start), 6), round(float(end), 6), label) for start, end, label in song.chords)
    return [span for span in rounded if span[0] < span[1]]


def format_lab(song: Song) -> str:
    return "".join(f"{start:.6f}\t{end:.6f}\t{label}\n" for start, end, label in lasting_spans(song))

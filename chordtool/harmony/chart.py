"""A chord chart as it is written, in bars with repeats, endings and jumps, and its playing order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from chordtool.errors import UsageError

HELD = ""  # in place of a chord: the one before goes on


@dataclass(slots=True)
class Bar:
    """Where a chart has no bar lines, each chord is a Bar of its own that is not `is_measured`."""

    chords: list[tuple[str, float]] = field(default_factory=list)  # as written, each with its relative length
    length: float = 1
    is_measured: bool = True
    semitones: int = 0  # by which its chords are moved
    line: int | None = None  # in the file
    # At its start:
    opens_repeat: bool = False
    endings: frozenset[int] = frozenset()  # the turns on which the ending that starts here is taken
    is_segno: bool = False
    is_coda: bool = False
    # At its end:
    turns: int = 0  # how often the repeat that it closes is played
    to_coda: bool = False
    is_fine: bool = False
    jump: Literal["D.C.", "D.S."] | None = None
    ending_after_jump: int | None = None  # as in "D.C. al 2nd ending"


def played(bars: Sequence[Bar], most_chords: int) -> list[Bar]:
    """The bars in playing order. After a jump, repeats are not taken again until the coda."""
    order: list[Bar] = []
    chords = 0
    for bar in _playing_order(bars):
        order.append(bar)
        if (chords := chords + max(sum(word != HELD for word, _ in bar.chords), 1)) > most_chords:
            raise too_many_chords(most_chords)
    return order


def too_many_chords(most: int) -> UsageError:
    return UsageError(f"more than {most:,} chords are played")


def _playing_order(bars: Sequence[Bar]) -> Iterator[Bar]:
    endings = _endings(bars)
    codas = [at for at, bar in enumerate(bars) if bar.is_coda]
    at, start, turn, must_return = 0, 0, 1, False
    jump: Bar | None = None  # that is being followed
    jumps_taken, segno = set[int](), 0
    while at < len(bars):
        bar = bars[at]
        if bar.opens_repeat and at != start:
            start, turn = at, 1
        if bar.endings:
            close, following = endings[at]
            if (
                not _is_taken(bar, None if close is None else bars[close], turn, jump)
                and following is not None
            ):
                at = following
                continue
            must_return = close is not None
            if close is None:
                start, turn = at + 1, 1
        segno = at if bar.is_segno else segno
        yield bar
        if jump and bar.is_fine:
            return
        if jump and bar.to_coda and codas and codas[-1] > at:
            at, start, turn, jump = codas[-1], codas[-1], 1, None
        elif bar.turns and not jump and (must_return or turn < bar.turns):
            at, turn, must_return = start, turn + 1, False
        elif bar.jump and at not in jumps_taken:
            jumps_taken.add(at)
            at, jump = segno if bar.jump == "D.S." else 0, bar
        else:
            if bar.turns:
                start, turn, must_return = at + 1, 1, False
            at += 1


def _endings(bars: Sequence[Bar]) -> dict[int, tuple[int | None, int | None]]:
    """For each ending's first bar: the bar that closes its repeat, and where to go on if it is skipped."""
    found: dict[int, tuple[int | None, int | None]] = {}
    close = next_ending = None
    for at, bar in reversed(list(enumerate(bars))):
        close = at if bar.turns else close
        if bar.endings:
            found[at] = close, next_ending if close is None else close + 1
        if bar.endings or bar.opens_repeat:
            close, next_ending = None, at if bar.endings else next_ending
    return found


def _is_taken(ending: Bar, close: Bar | None, turn: int, jump: Bar | None) -> bool:
    if jump and jump.ending_after_jump:
        return jump.ending_after_jump in ending.endings
    if close is None or jump:
        return close is None
    return turn in ending.endings or (1 in ending.endings and turn < close.turns)


def timed_words(bars: Sequence[Bar]) -> tuple[list[tuple[float, float, str, Bar]], list[float]]:
    """Each chord's start, end, text and bar, and the start of each bar, in units of one usual bar."""
    words: list[tuple[float, float, str, Bar]] = []
    starts, time = [], 0.0
    for bar in bars:
        starts.append(round(time, 3))
        chords = bar.chords or [(HELD, 1)]
        total = sum(length for _, length in chords)
        for word, length in chords:
            start, time = time, time + bar.length * length / total
            if word != HELD:
                words.append((round(start, 3), round(time, 3), word, bar))
            elif words:
                words[-1] = words[-1][0], round(time, 3), *words[-1][2:]
    return words, starts

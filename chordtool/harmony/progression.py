"""A typed or pasted progression: chord names or Roman numerals, with a chart's punctuation."""

import re

from chordtool.errors import UsageError
from chordtool.harmony.chord import Chord
from chordtool.harmony.labels import LabelError, parse_label, try_harte
from chordtool.harmony.numerals import is_numeral, read_numerals
from chordtool.harmony.player import Player
from chordtool.limits import MAX_PROGRESSION_CHORDS, MAX_PROGRESSION_LENGTH


def parse_progression(text: str) -> list[Chord]:
    """The chords in playing order, repeats written out and rests left out."""
    if len(text) > MAX_PROGRESSION_LENGTH:
        raise UsageError(f"the progression is longer than {MAX_PROGRESSION_LENGTH:,} characters")
    player = Player(MAX_PROGRESSION_CHORDS)
    player.read(text)
    words = [word for word in player.played if try_harte(word) not in ("N", "X")]
    numerals = [word for word in words if is_numeral(word)]
    names = [word for word in words if not is_numeral(word)]
    if number := next((name for name in names if re.match("[1-7]", name)), None):
        raise LabelError(
            f"'{number}' is not a chord: write scale degrees as Roman numerals, such as I V vi IV"
        )
    chords = [*filter(None, map(parse_label, names)), *read_numerals(numerals)]
    if names and numerals:
        raise UsageError(f"'{names[0]}' is a chord name and '{numerals[0]}' a Roman numeral: use one kind")
    if not chords:
        raise UsageError("the progression has no chords: try 'Am F C G' or 'vi IV I V'")
    return chords

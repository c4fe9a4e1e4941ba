"""The words that send a player elsewhere in a chart."""

import re

from chordtool.harmony.chart import Bar

_JUMP = re.compile(r"\b(?:(?P<capo>D\.? ?C\b|da capo)|D\.? ?S\b|dal segno)", re.IGNORECASE)
_ENDING = re.compile(r"\bal (\d)(?:st|nd|rd|th)", re.IGNORECASE)


def mark_jumps(bar: Bar, text: str) -> None:
    """From words such as `D.S. al Coda`, `To Coda` and `Fine`, which hold at the bar's end, and `Coda`."""
    if jump := _JUMP.search(text):
        bar.jump = "D.C." if jump["capo"] else "D.S."
        bar.ending_after_jump = int(ending[1]) if (ending := _ENDING.search(text)) else None
    elif re.fullmatch(r"\W*fine\W*", text, re.IGNORECASE):
        bar.is_fine = True
    elif re.search(r"\b(?:to|al) coda", text, re.IGNORECASE):
        bar.to_coda = True
    elif re.fullmatch(r"\W*coda\W*", text, re.IGNORECASE):
        bar.is_coda = True

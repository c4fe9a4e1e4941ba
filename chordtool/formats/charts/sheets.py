"""Song sheets: ChordPro and OnSong, which put chords in brackets, and chords written above the lyrics."""

import re
from itertools import islice, takewhile

from chordtool.errors import InputError, UsageError
from chordtool.formats.charts.sheet import Sheet
from chordtool.formats.charts.songs import Chart
from chordtool.formats.charts.words import bracket_tokens, chord_line_tokens, is_marked_as_chords
from chordtool.formats.text import Line, numbered_lines
from chordtool.harmony.chart_text import Token, word_count
from chordtool.harmony.labels import try_harte
from chordtool.limits import MAX_CHORDS

_BRACKET = re.compile(r"\[([^][\n]*)\]|(\[[A-G][^][\s]{0,8})")  # The second is one that was not closed.
_DIRECTIVE = re.compile(
    r"\{\s*+(?:meta[:\s]++)?([a-z_]++)(?:-([\w!]++))?[:\s]*+((?:[^{}]|\{[^{}]*\})*+)\}", re.I
)
_COMMENT = re.compile(r"c[ib]?|comment\w*", re.IGNORECASE)
_SITE_TAGS = re.compile(r"\[/?(?:ch|tab)\]")
_METADATA = re.compile(
    r"(title|artist|author|(?:original )?key|tempo|time|capo|flow|tuning|ccli|copyright)\s*:(.*)", re.I
)
_HEADING = re.compile(r"\[([^][]{1,30})\]:?|([^][:]{1,30}):")
_REPEAT_CHORUS = re.compile(r"\W*(?:repeat|back to) (?:the )?chorus\W*", re.I)
_LONGEST_LINE = 20 * MAX_CHORDS
_LINES_SAMPLED, _LONGEST_CHORD_LINE = 400, 1000
_LEAST_CHORD_LINE_SHARE, _LEAST_CHORDS = 0.12, 3


def looks_like_sheet(text: str) -> bool:
    """For files whose name does not say. Check boxes and footnotes are in brackets too."""
    brackets = [found[1] or "" for found in islice(_BRACKET.finditer(text), 100)]
    chords = sum(bool(re.match("[A-G]", bracket) and try_harte(bracket)) for bracket in brackets)
    titled = re.search(r"^\{(?:t|title|artist|soc|start_of_\w+)[: }]", text, re.MULTILINE | re.IGNORECASE)
    if chords >= (1 if titled else max(4, len(brackets) / 2)):
        return True
    lines = _sample(text)
    counts = [count for _, line in lines if (count := _chords_in_line(line))]
    is_enough = len(counts) >= max(min(2, len(lines)), _LEAST_CHORD_LINE_SHARE * len(lines))
    return is_enough and sum(counts) >= _LEAST_CHORDS and max(counts) > 1


def read_sheets(path: str, text: str) -> list[Chart]:
    lines = _sample(text)
    bracketed = sum(word_count(_bracketed(line)) for _, line in lines if not _HEADING.fullmatch(line))
    above_lyrics = sum(_chords_in_line(line) for _, line in lines) > bracketed
    sheet = Sheet(_onsong_header(text, path.lower().endswith(".onsong")))
    for number, line in numbered_lines(text):
        try:
            if len(line) > _LONGEST_LINE:
                raise UsageError(f"is longer than {_LONGEST_LINE:,} characters")
            if number > sheet.header_lines and not line.lstrip().startswith("#"):
                _read_line(sheet, _SITE_TAGS.sub("", line), number, above_lyrics)
        except UsageError as error:
            raise InputError(path, str(error), number) from None
    try:
        return sheet.charts()
    except UsageError as error:
        raise InputError(path, str(error)) from None


def _read_line(sheet: Sheet, line: str, number: int, above_lyrics: bool) -> None:
    position = 0
    for directive in _DIRECTIVE.finditer(line):
        _read_text(sheet, line[position : directive.start()].strip(), number, above_lyrics)
        sheet.obey(directive[1].lower(), directive[2], directive[3].strip())
        if (
            _COMMENT.fullmatch(directive[1])
            and is_marked_as_chords(comment := directive[3])
            and sheet.holds_chords
        ):
            sheet.add(_bracketed(comment), number)  # As in {c: Intro: [Am] [F]}.
        position = directive.end()
    _read_text(sheet, line[position:].strip(), number, above_lyrics)


def _read_text(sheet: Sheet, text: str, number: int, above_lyrics: bool) -> None:
    if not text or not sheet.holds_chords:
        return
    if sheet.in_grid:
        sheet.add_grid_row(text, number)
    elif (metadata := _METADATA.fullmatch(text)) and not re.search(r"\]\w", text):
        sheet.note(metadata[1].lower(), metadata[2].strip())
    elif _REPEAT_CHORUS.fullmatch(text):
        sheet.obey("chorus", None, "")
    elif (heading := _HEADING.fullmatch(text)) and _is_heading(text, above_lyrics):
        sheet.start_labelled_section(heading[1] or heading[2])
    else:
        may_be_chords = (above_lyrics or is_marked_as_chords(text)) and len(text) <= _LONGEST_CHORD_LINE
        plain = chord_line_tokens(text) if may_be_chords else []
        sheet.add(plain or _bracketed(text), number)


def _is_heading(text: str, above_lyrics: bool) -> bool:
    """Where chords stand above the lyrics, `[A]` is a section's letter."""
    return not word_count(_bracketed(text)) or (
        above_lyrics and bool(re.fullmatch(r"\[[A-H][1-4']?\]", text))
    )


def _bracketed(line: str) -> list[Token]:
    found: list[Token] = []
    for bracket, unclosed in _BRACKET.findall(line) if "[" in line else ():
        found += [("word", unclosed or bracket)] if unclosed or bracket == "^" else bracket_tokens(bracket)
    return found


def _sample(text: str) -> list[Line]:
    lines = islice(numbered_lines(text), _LINES_SAMPLED)
    return [
        (number, _SITE_TAGS.sub("", line[:_LONGEST_CHORD_LINE]).strip())
        for number, line in lines
        if line.strip()
    ]


def _chords_in_line(line: str) -> int:
    return 0 if _HEADING.fullmatch(line) or line.startswith("{") else word_count(chord_line_tokens(line))


def _onsong_header(text: str, is_onsong: bool) -> list[str]:
    """The lines before the first `Key:` or the like, which are the title and the artist."""
    block = text[:_LONGEST_CHORD_LINE].partition("\n\n")[0].split("\n")
    names = [
        *takewhile(
            lambda line: line.strip() and not re.search("[][{:#]", line) and not _chords_in_line(line), block
        )
    ]
    has_metadata = any(_METADATA.fullmatch(line.strip()) for line in block)
    return names if len(names) <= 2 and (has_metadata or (is_onsong and names == block)) else []

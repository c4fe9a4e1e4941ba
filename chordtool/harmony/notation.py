"""Names whose meaning depends on the others in a chart: solfège, German, lower case, and a bare bass."""

import re
from collections.abc import Iterable, Iterator, Sequence

from chordtool.harmony.labels import LabelError, try_harte
from chordtool.harmony.spellings import from_german, from_solfege

_BARE_LOWER_CASE = re.compile(r"[a-g][b#]?(?:[679]|11)?(?:/[A-Ga-g][b#]?)?")
_BARE_BASS = re.compile(r"/[A-G][b#]?")
_BASS = re.compile(r"/(?:[A-Ga-g][b#]?|(?<![679]/)[b#]?[1-7])$")


def in_english(words: Sequence[str], is_typed: bool) -> list[str]:
    """The chords of one chart or typed progression, in order, with names that can each be read alone."""
    distinct = [*dict.fromkeys(words)]
    names = {word: word for word in distinct}
    unread = [word for word in distinct if not try_harte(word)]
    solfege = {word: name for word in distinct if try_harte(name := from_solfege(word) or "")}
    if any(word in solfege for word in unread) and 2 * len(solfege) > len(distinct):
        names |= solfege
    elif not is_typed and any(
        re.search("^[Hh]|/H|^[A-Ga-g][ie]s|^[AE]s$", word) and try_harte(from_german(word)) for word in unread
    ):
        names |= {word: name for word in distinct if try_harte(name := from_german(word))}
    else:
        names |= _lower_case_minors(distinct, is_typed)
    if any("7M" in word for word in distinct):  # In Brazil, where this is written, 7+ means the same.
        names = {word: re.sub(r"7\+(?![59])", "7M", name) for word, name in names.items()}
    return [*_with_basses(map(names.__getitem__, words))]


def _lower_case_minors(words: Sequence[str], is_typed: bool) -> dict[str, str]:
    """Among capitals, `e` is E minor. But a phone gives a typed line one capital, at its start."""
    lower = [word for word in words if _BARE_LOWER_CASE.fullmatch(word)]
    capitals = [word for word in words if re.match("[A-G]", word) and try_harte(word)]
    if not lower or not capitals:
        return {}
    if is_typed:
        spells_minor = any(":min" in (try_harte(word) or "") for word in words)
        if spells_minor and capitals == [words[0]]:
            return {}
        if spells_minor or capitals == [words[0]]:
            name = lower[0].capitalize()
            raise LabelError(
                f"among capitals, '{lower[0]}' may be major or minor: write {name} or {_as_minor(name)}"
            )
    return {word: _as_minor(word) for word in lower}


def _as_minor(word: str) -> str:
    return re.sub("^(.[b#]?)", r"\1m", word)


def _with_basses(words: Iterable[str]) -> Iterator[str]:
    """`/F#` is the chord before it, over F#."""
    chord = None
    for word in words:
        if not _BARE_BASS.fullmatch(word):
            chord = _BASS.sub("", word)
        yield (chord or "X") + word * bool(chord) if word.startswith("/") else word

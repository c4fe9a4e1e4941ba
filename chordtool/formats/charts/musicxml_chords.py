"""MusicXML's `harmony` element as a Harte label."""

from xml.etree.ElementTree import Element

from chordtool.harmony.harte import degree_number, pitch_class, write_harte
from chordtool.harmony.labels import try_harte
from chordtool.harmony.spellings import suffix_degrees

# Each kind as a chord name's suffix. The last few are not in the standard, but programs write them.
_KINDS = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "dominant": "7",
    "power": "5",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "pedal": "(no3,no5)",
    "augmented-seventh": "aug7",
    "half-diminished": "m7b5",
    "major-minor": "mMaj7",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    **{
        f"{kind}-{name}": suffix + number
        for kind, suffix in (("dominant", ""), ("major", "maj"), ("minor", "m"))
        for name, number in (("ninth", "9"), ("11th", "11"), ("13th", "13"))
    },
    "Neapolitan": "",
    "Italian": "7no5",
    "French": "7b5",
    "German": "7",
    "Tristan": "m7b5",
    "dominant-seventh": "7",
    "augmented-ninth": "aug9",
    "minor-major": "mMaj7",
    "maj69": "69",
    "suspended-fourth-seventh": "7sus4",
    "half-diminished-seventh": "m7b5",
}


def harmony_label(harmony: Element) -> str:
    """`X` for a chord that has no root or is of an unknown kind."""
    element, root = harmony.find("kind"), _note(harmony, "root")
    kind, text = ("", "") if element is None else ((element.text or "").strip(), element.get("text", ""))
    if kind == "none":
        return "N"
    degrees = suffix_degrees(_KINDS.get(kind, text if kind in ("", "other") else kind))
    if not root or degrees is None:
        return "X"
    changes = harmony.findall("degree") if kind in _KINDS or not text else []
    for change in changes:
        _change(degrees, change)
    bass = _note(harmony, "bass")
    return try_harte(write_harte(root, degrees, (pitch_class(bass or root) - pitch_class(root)) % 12)) or "X"


def _note(harmony: Element, name: str) -> str | None:
    step = harmony.findtext(f"{name}/{name}-step", "").strip()
    return step + _accidental(harmony, f"{name}/{name}-alter") if step in tuple("ABCDEFG") else None


def _accidental(element: Element, name: str, of: int = 0) -> str:
    sharps = max(min(of + round(float(element.findtext(name) or 0)), 2), -2)
    return "#" * sharps + "b" * -sharps


def _change(degrees: set[str], change: Element) -> None:
    """An added degree is counted in a dominant chord, and an altered one from the chord's own."""
    number, kind = int(change.findtext("degree-value") or 0), change.findtext("degree-type", "").strip()
    own = [degree for degree in degrees if degree_number(degree) == number]
    base = own[0] if own and kind == "alter" else "b7" if number == 7 else ""
    changed = _accidental(change, "degree-alter", base.count("#") - base.count("b")) + str(number)
    # Programs also write an altered fifth as an added one.
    if kind != "add" or number == 5:
        degrees.difference_update(own)
    if kind != "subtract" and 1 <= number <= 13:
        degrees.add(changed)

"""MusicXML's `harmony` element as a Harte label."""

from xml.etree.ElementTree import Element

from chordtool.harmony.harte import degree_number, pitch_class, semitones, write_harte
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
    is_listed = kind == "other" and any(change.findtext("degree-value") == "1" for change in changes)
    of_kind = frozenset(() if is_listed else degrees)
    degrees = set(of_kind)
    for change in changes:
        _change(degrees, of_kind, change)
    bass = (pitch_class(_note(harmony, "bass") or root) - pitch_class(root)) % 12
    if not bass and 0 < (inversion := int(harmony.findtext("inversion") or 0)) < len(degrees):
        bass = semitones(sorted(degrees, key=degree_number)[inversion])
    return try_harte(write_harte(root, degrees, bass)) or "X"


def _note(harmony: Element, name: str) -> str | None:
    step = harmony.findtext(f"{name}/{name}-step", "").strip()
    return step + _accidental(harmony, f"{name}/{name}-alter") if step in tuple("ABCDEFG") else None


def _accidental(element: Element, name: str) -> str:
    sharps = max(min(round(float(element.findtext(name) or 0)), 2), -2)
    return "#" * sharps + "b" * -sharps


def _change(degrees: set[str], of_kind: frozenset[str], change: Element) -> None:
    """An accidental is taken as it would be printed. An added seventh without one is a dominant chord's."""
    number, kind = int(change.findtext("degree-value") or 0), change.findtext("degree-type", "").strip()
    changed = _accidental(change, "degree-alter") + str(number)
    # Programs also write an altered fifth as an added one.
    if kind != "add" or number == 5:
        degrees.difference_update(degree for degree in of_kind if degree_number(degree) == number)
    if kind != "subtract" and 1 <= number <= 13:
        degrees.add({"7": "b7", "#7": "7"}.get(changed, changed))

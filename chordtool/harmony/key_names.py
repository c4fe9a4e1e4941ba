"""Keys by name, and chords as they are spelled in a key. A key is its tonic, plus 12 if it is minor."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from chordtool.harmony.harte import DEGREE_NAMES, note_above, pitch_class
from chordtool.harmony.labels import parse_label, try_harte
from chordtool.harmony.spellings import written_root

_MAJOR_TONICS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_MINOR_TONICS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")
# The degrees of diminished chords, which lead upwards and so take sharps.
_LEADING_DEGREES = ("1", "#1", "2", "#2", "3", "4", "#4", "5", "#5", "6", "b7", "7")
_SCALES = ({0, 2, 4, 5, 7, 9, 11}, {0, 2, 3, 5, 7, 8, 10})
_WHITE_KEYS_IN_DISGUISE = ("Cb", "Fb", "E#", "B#")


def key_label(key: int, like: object = None) -> str:
    """Such as `Db:maj`. If `like` names the same key, its spelling of the tonic is kept."""
    tonic = (*_MAJOR_TONICS, *_MINOR_TONICS)[key]
    if (
        isinstance(like, str)
        and key_number(like) == key
        and len(given := written_root(try_harte(like) or "")) < 3
    ):
        tonic = given
    return f"{tonic}:{'min' if key >= 12 else 'maj'}"


def key_number(name: object) -> int | None:
    """From `G`, `Em`, `F# minor` or `Bb:maj`. None for anything else."""
    return _key_number(name) if isinstance(name, str) else None


@lru_cache(256)
def _key_number(name: str) -> int | None:
    label = try_harte(name)
    root, _, quality = (label or "N").partition(":")
    if label and parse_label(label) and quality in ("", "maj", "min") and "/" not in root:
        return pitch_class(root) + 12 * (quality == "min")
    return None


def key_name(label: str) -> str:
    """`F#:min` as `F# minor`."""
    return f"{label.replace(':', ' ')}or"


def moved_key(key: int, semitones: int) -> int:
    return key // 12 * 12 + (key + semitones) % 12


def given_key(fields: Mapping[str, Any]) -> tuple[int, bool]:
    """A song's field `key`, or -1, and whether chordtool found that rather than somebody stating it."""
    is_quick = "key_confidence" in fields and "engine" not in fields  # A text file's, which is found again.
    key = None if is_quick else key_number(fields.get("key"))
    return -1 if key is None else key, "key_confidence" in fields or "engine" in fields


def degree_of(semitones: int, minor_key: bool, leads_up: bool) -> str:
    """The degree, counted in the major scale, of a root so far above the tonic."""
    in_scale = semitones in _SCALES[minor_key]
    return (_LEADING_DEGREES if leads_up and not in_scale else DEGREE_NAMES)[semitones]


@lru_cache(4096)
def spelled(label: str, key: str, semitones: int = 0) -> str:
    """A Harte label, moved up by the semitones, with its root spelled as in the key, which is a label too."""
    if not (chord := parse_label(label)):
        return label
    tonic, _, mode = key.partition(":")
    pitch = (chord.root + semitones) % 12
    above = (pitch - pitch_class(tonic)) % 12
    leads_up = chord.is_diminished or (chord.is_minor and above == 6)
    root = note_above(tonic, degree_of(above, mode == "min", leads_up))
    if len(root) > 2 or (root in _WHITE_KEYS_IN_DISGUISE and above not in _SCALES[mode == "min"]):
        root = _MAJOR_TONICS[pitch]
    return root + label.removeprefix(written_root(label))

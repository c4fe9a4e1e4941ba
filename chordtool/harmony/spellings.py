"""Chord names as people type them: `Am`, `F#m7b5`, `Bbmaj7/D`, `C6/9`, `E7(#9)`, `A-Δ7`."""

import re
import unicodedata

from chordtool.harmony.harte import (
    DEGREE,
    NOTE,
    SHORTHANDS,
    degree_number,
    pitch_class,
    read_harte,
    semitones,
    write_harte,
)

_PLAIN_SIGNS = str.maketrans(
    {"♭": "b", "♯": "#", "𝄫": "bb", "𝄪": "##", "\ufe0f": "", "\u200b": "", "\ufeff": ""}
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("∆△▵^", "Δ")
    | dict.fromkeys("Ø∅⌀", "ø")
    | dict.fromkeys("˚○", "°")
)
_SOLFEGE = {"do": "C", "re": "D", "ré": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B"}
_SYLLABLE = re.compile(f"(?i)(?:^|(?<=/))(?:{'|'.join(_SOLFEGE)})")
_GERMAN_NOTE = re.compile(r"(?:^|(?<=/))(?:([A-Ha-h])(is|es|(?<=[AEae])s(?!us))?(?![b#]))")
# Other ways to write a thing, each with the one that the grammar below reads.
_REWRITINGS = [
    (re.compile(pattern), usual)
    for pattern, usual in (
        (r"♮7", "maj7"),
        (r"♮|(?<=[a-z])\.(?=\d|$)", ""),
        (r" ?\(?on ?([A-G][b#]?)\)?$", r"/\1"),
        (r"add\(([^()]*)\)", r"(add\1)"),
        (r"\((dim7?|m)\)", r"\1"),
        (r"(?<=\d)/(?=[^()]*\))", ","),  # G7(4/9)
        (r"(?<=[(,/67])(9|11|13)([-+b#])(?=[),/]|$)", r"\2\1"),  # E7(9+)
        (r"(?<![-+b#])5([-+b#])(?=[),/]|$)", r"(\g<1>5)"),  # G5+
        (r"/\(", "("),
        (r"(?<=7)(?i:maj?)\b", "M"),  # G7maj
        # In C6/9 and Cm7/b5 the slash adds a tension; it does not give a bass.
        (r"(?:(?<=[679M)])|(?<=1[13]))/(?=[b#+-]?(?:9|11|13)|[b#+-]5)", ","),
    )
]
_NAME = re.compile(
    r"(?P<letter>[A-Ga-g])(?P<accidental>b+|#+|(?i: ?flat| ?sharp)|)(?P<suffix>.*?)"
    rf"(?:/(?P<bass_note>[A-Ga-g](?:b+|#+)?)|/(?P<bass_degree>{DEGREE}))?"
)
_MAJOR = "(?:(?i:major|maj|ma(?!dd|ug|lt))|M(?![Ii])|j|Δ)"
_QUALITY = re.compile(
    r"""(?: (?P<hdim>ø|(?i:hdim|half-?dim(?:inished)?)|h(?=7|9|11|$))
          | (?P<dim>(?i:dim(?:inished)?)|°|o(?!mit)|0)
          | (?P<aug>(?i:aug(?:mented)?)|\+(?!5|11))
          | (?P<min>(?i:minor|min|mi)|m(?!a(?!dd|ug|lt))|-)
          | (?i:dom(?:inant)?)(?=\d) )?"""
    rf"(?:[(/]?(?P<major>{_MAJOR}))?(?P<number>13|11|69|[24-79])?",
    re.VERBOSE,
)
_MODIFIER = re.compile(
    rf"""(?i:sus)(?P<sus>24|42|2|4|)
       | (?i:no|omit|\*)(?P<omit>11|[13579])(?:rd|th)?
       | (?P<major>{_MAJOR}7|(?<=7)M)
       | (?P<add>(?i:add))?(?P<sign>-?b|[\#+-])?(?P<number>13|11|[24-79]|(?<=add)3)
       | (?P<aug>\+|(?i:aug)) | (?P<alt>(?i:alt)) | [(),]""",
    re.VERBOSE,
)


def plain_signs(text: str) -> str:
    """One form for each sign: `b` for a flat, `7` for a raised 7, `-` for any dash."""
    return unicodedata.normalize("NFKC", text.translate(_PLAIN_SIGNS))


def respell(text: str) -> str | None:
    """The Harte label of a typed name, or None if it is not one."""
    text = plain_signs(text).strip()
    if re.fullmatch(r"n|n[./]? ?c\.?|no[ _-]?chord", text, re.IGNORECASE):
        return "N"
    if text in ("x", "X"):
        return "X"
    for pattern, usual in () if ":" in text else _REWRITINGS:
        text = pattern.sub(usual, text)
    name = _NAME.fullmatch(text)
    if not name:
        return None
    accidental = name["accidental"].strip().lower()
    root = name["letter"].upper() + {"flat": "b", "sharp": "#"}.get(accidental, accidental)
    if note := name["bass_note"]:
        bass = (pitch_class(note.capitalize()) - pitch_class(root)) % 12
    else:
        bass = semitones(name["bass_degree"] or "1")
    suffix = name["suffix"].replace(" ", "")
    # Harte's syntax in all but letter case or the bass.
    if re.fullmatch(":[^/]*", suffix) and read_harte(root + suffix.lower()):
        return root + suffix.lower() + "".join(write_harte(root, {"1"}, bass).partition("/")[1:])
    degrees = suffix_degrees(re.sub("^:(?=.)", "", suffix))
    if degrees and ":" not in suffix and (number := name["bass_degree"] or "").isdigit():
        # The chord's own third, fifth or seventh is its bass, as in Em/3. Any other number is added to it.
        own = [degree for degree in degrees if number in "1357" and str(degree_number(degree)) == number]
        bass = semitones(min(own, default="1"))
        if not own:
            degrees = None if number in ("3", "5") else suffix_degrees(f"{suffix}({number})")
    return None if degrees is None else write_harte(root, degrees, bass)


def from_solfege(text: str) -> str | None:
    """`Sol7/Si` as `G7/B`. None unless it starts with a syllable."""
    return (
        _SYLLABLE.sub(lambda found: _SOLFEGE.get(found[0].lower(), ""), text)
        if _SYLLABLE.match(text)
        else None
    )


def from_german(text: str) -> str:
    """`H7` as `B7`, `B` as `Bb`, and `fis` and `fis-moll` as `F#m`."""

    def note(found: re.Match[str]) -> str:
        letter, sign = found[1].upper(), {None: "", "is": "#"}.get(found[2], "b")
        return {"H": "B", "B": "Bb"}.get(letter, letter) + sign

    name = re.sub("(?i)-?dur", "", re.sub("(?i)-?moll", "m", _GERMAN_NOTE.sub(note, text)))
    is_minor = text[:1].islower() and "dur" not in text.lower()
    return re.sub(r"^([A-G][b#]?+)(?=[679/]|$)", r"\1m", name) if is_minor else name


def suffix_degrees(suffix: str, minor: bool = False) -> set[str] | None:
    """The degrees that `m7b5` or `add9` stands for. `minor` says what an unstated third is."""
    quality = _QUALITY.match(suffix)
    assert quality  # Every part is optional.
    if suffix.count("(") != suffix.count(")"):
        return None
    degrees, position = _quality_degrees(quality, minor), quality.end()
    while position < len(suffix):
        modifier = _MODIFIER.match(suffix, position)
        if not modifier or (modifier[0].isdigit() and _runs_on(suffix[:position], modifier[0])):
            return None
        _modify(degrees, modifier)
        position = modifier.end()
    return degrees


def _runs_on(before: str, number: str) -> bool:
    """`C79` and `Csus47` are written, but `C77` and `C75` are slips."""
    return before[-1:].isdigit() and int(number) <= int(before[-1])


def _quality_degrees(quality: re.Match[str], minor: bool) -> set[str]:
    triad = next((name for name in ("dim", "aug", "min") if quality[name]), "min" if minor else "maj")
    degrees = set(SHORTHANDS["hdim7" if quality["hdim"] else triad])
    number = quality["number"] or ("7" if quality["major"] == "Δ" else "")
    if number in ("2", "4") and triad == "maj":
        return set(SHORTHANDS["sus" + number])
    if number == "5" and quality[0] == "5":
        return set(SHORTHANDS["5"])
    if number in ("2", "4", "6", "69"):
        return degrees | set(number)
    if number in ("7", "9", "11", "13"):
        seventh = "7" if quality["major"] else "bb7" if triad == "dim" else "b7"
        return degrees | {seventh, *map(str, range(9, int(number) + 1, 2))}
    return degrees


def _modify(degrees: set[str], modifier: re.Match[str]) -> None:
    def replace(number: int, *others: str) -> None:
        degrees.difference_update([degree for degree in degrees if degree_number(degree) == number])
        degrees.update(others)

    if modifier["sus"] is not None:
        replace(3, *(modifier["sus"] or "4"))
    elif modifier["omit"]:
        replace(int(modifier["omit"]))
    elif modifier["major"]:
        replace(7, "7", *degrees & {"bb7"})
    elif modifier["aug"]:
        replace(5, "#5")
    elif modifier["alt"]:
        replace(5, "#5", "b7", "b9", "#9")
    elif modifier[0] == "4" and degrees >= {"3", "b7"}:
        replace(3, "4")
    elif number := modifier["number"]:
        sign = {None: "", "+": "#", "#": "#"}.get(modifier["sign"], "b")
        if sign and not modifier["add"]:
            degrees.discard(number)
        degrees.add({"7": "b7", "#7": "7"}.get(sign + number, sign + number))


def written_root(label: str) -> str:
    """The root of a Harte chord label, as it is spelled there."""
    return re.findall(NOTE, label)[0]

import mir_eval
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chordtool.harmony.chord import Chord
from chordtool.harmony.harte import SHORTHANDS
from chordtool.harmony.labels import LabelError, chord_label, parse_label, to_harte

TYPED = {
    "A:min": "Am am Amin Ami A- AMIN Aminor a:min A:m A:MIN A−",
    "C:maj": "c CM Cmaj Cmajor CMAJ C/C",
    "C:maj7": "CM7 Cmaj7 CMaj7 Cma7 CΔ CΔ7 C∆7 C△7 C^7 Cj7 C7M cM7 C:M7 C(maj7)",
    "C:min7": "Cm7 C-7 Cmin7 Cmi7 C–7 Cm⁷ C:m7",
    "C:7": "C7 Cdom7 C⁷",
    "C:minmaj7": "CmM7 Cm(maj7) Cminmaj7 C-Δ7 Cm/maj7 Cm(M7) Cm#7",
    "F#:hdim7": "F#m7b5 F♯m7♭5 F#ø F#ø7 F#Ø7 F#-7b5 F#m7-5 F#m7(b5) F#m7/b5 f#m7b5 F#:hdim F#m7-b5",
    "B:dim": "Bdim B° Bo Bº Bmb5 bdim",
    "B:dim7": "Bdim7 B°7 Bo7 B07",
    "C:aug": "C+ Caug C+5 C(#5)",
    "C:aug(b7)": "C+7 C7+ Caug7 C7#5 C7+5 C:aug7",
    "C:sus4": "Csus Csus4 C4 CSUS4",
    "C:sus2": "Csus2 C2",
    "C:sus4(b7)": "C7sus C7sus4 C7(sus4) C:7sus4",
    "C:maj(9)": "Cadd9 C(add9) C(9) Cmajadd9",
    "C:min(9)": "Cmadd9 Cm(add9)",
    "C:maj6": "C6 Cadd6 C:6",
    "C:maj6(9)": "C6/9 C69 C6add9 C6(9)",
    "C:min6(9)": "Cm6/9 Cm69",
    "C:maj6(9)/3": "C6/9/E",
    "C:7(b9)": "C7b9 C7-9 C7(♭9) C7/b9",
    "C:7(#9,b13)": "C7#9b13 C7(#9,b13)",
    "C:7(*5,b5)": "C7b5 C7-5",
    "C:5(b7)": "C7no3 C7(omit3)",
    "C:9(#11)": "C9#11",
    "C:maj9": "Cmaj9 CM9 CΔ9",
    "C:maj9(11)": "Cmaj11 C:maj11",
    "C:5": "C5 C(no3)",
    "Bb:5": "Bb5",
    "Bb:maj": "bb B♭ Bflat",
    "Bb:min": "bbm Bbm",
    "B:7": "b7",
    "Bb:maj7/3": "Bbmaj7/D bbmaj7/d Bb:maj7/D",
    "C#:maj/3": "C#/E# C#/F",
    "A:min/b7": "Am/G Am/b7",
    "Cb:min": "Cbm",
    "C:min7(b5)/b3": "C:min7(b5)/Eb",
    "N": "N.C. NC n.c. N.C N/C n",
    "X": "x",
}

degrees = st.builds("{}{}".format, st.sampled_from(["", "b", "#", "bb"]), st.integers(1, 13))
harte_labels = st.builds(
    "{}{}:{}{}{}".format,
    st.sampled_from("ABCDEFG"),
    st.sampled_from(["", "b", "#", "##"]),
    st.sampled_from(sorted(SHORTHANDS)),
    st.one_of(st.just(""), degrees.map("({})".format), degrees.map("(*{})".format)),
    st.one_of(st.just(""), degrees.map("/{}".format)),
)


def encoded(chord):
    return chord.root, [(chord.intervals | 1 << chord.bass) >> step & 1 for step in range(12)], chord.bass


def by_mir_eval(label):
    root, notes, bass = mir_eval.chord.encode(label, reduce_extended_chords=True)
    return root, notes.tolist(), bass


@pytest.mark.parametrize("label", TYPED)
def test_typed_spellings(label):
    assert {text: to_harte(text) for text in TYPED[label].split()} == dict.fromkeys(
        TYPED[label].split(), label
    )
    mir_eval.chord.encode(label)


@given(
    harte_labels.filter(lambda label: "(*" not in label or label.split(":")[1][:3] in ("dim", "sus", "aug"))
)
def test_harte_means_what_it_means_to_mir_eval(label):
    assert to_harte(label) == label
    assert encoded(parse_label(label)) == by_mir_eval(label)


@pytest.mark.parametrize(
    "label", ["C", "Cb", "C/9", "C:(3)", "C:1", "C:maj(*1)/5", "C:9(*3,11)", "C:7(b5,*5)"]
)
def test_corners_of_harte(label):
    assert to_harte(label) == label
    assert encoded(parse_label(label)) == by_mir_eval(label)


def test_every_label_in_the_data(data):
    labels = {line.split()[2] for path in data.rglob("*.lab") for line in path.open() if line.strip()}
    for path in data.glob("rwc/chords/*.csv"):
        labels |= {line.split(";")[2] for line in path.read_text().splitlines()[1:]}
    assert len(labels) > 1000
    for label in labels - {"N", "X"}:
        assert to_harte(label) == label
        assert encoded(parse_label(label)) == by_mir_eval(label), label


@given(st.builds(Chord, st.integers(0, 11), st.integers(0, 4095), st.integers(0, 11)))
def test_any_chord_has_a_label(chord):
    assert parse_label(chord_label(chord)) == chord
    assert by_mir_eval(chord_label(chord)) == encoded(chord)


def test_no_chord():
    assert [parse_label(text) for text in ("N", "X", "N.C.")] == [None] * 3


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *[("Amm", "Am"), ("An", "Am"), ("Cmja7", "Cmaj7"), ("Gsu4", "Gsus4"), ("C77", "C7"), ("Hm", "Bm")],
        *[("EB", "Eb"), ("Fis", "F#"), ("G/H", "G/B"), ("C:mn7", "C:min7"), ("C7(b9", "C7(b9)")],
    ],
)
def test_a_slip_is_named_with_a_suggestion(text, meant):
    with pytest.raises(LabelError) as refusal:
        parse_label(text)
    assert str(refusal.value) == f"'{text}' is not a chord: did you mean '{meant}'?"


@pytest.mark.parametrize(
    "text", ["", "C:", "C/", "C:maj()x", "C:maj(14)", "7", "Cb#", "C:7/9/E", "C" + "b" * 200, "Bad"]
)
def test_refused(text):
    with pytest.raises(LabelError, match="is not a chord"):
        to_harte(text)

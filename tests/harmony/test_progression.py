import pytest

from chordtool.errors import UsageError
from chordtool.harmony.labels import parse_label
from chordtool.harmony.progression import parse_progression


def chords(names):
    return [parse_label(name) for name in names.split()]


@pytest.mark.parametrize(
    "text",
    [
        *["Am F C G", "am f c g", "Am,F,C,G", "Am, F, C, G.", "Am-F-C-G", "am-f-c-g", "Am - F - C - G"],
        *["Am–F—C−G", "Am--F--C--G", "| Am | F | C | G ||", "Am|F|C|G", "Am → F -> C => G", "Am->F>C; G"],
        *["[Am] [F] [C] [G]", "(Am F) (C) (G)", '"Am F C G"', "Am\tF\nC\xa0G", "Am / / / F/// | C . . | G"],
        *["Am N.C. F NC C N G", "Am-N.C.-F-C-G", "Intro: Am F\n[Verse 1]\nC G", "A minor, F major, C, G"],
        *["A- F C G", "A:min F:maj C G", "Ａｍ F C G", "4/4 Am F C G", "Am F C G…"],
        *["vi IV I V", "vi-IV-I-V", "vi–IV–I–V", "Vi IV I V", "VIm IV I V", "VI- IV I V", "ⅵ Ⅳ Ⅰ Ⅴ"],
    ],
)
def test_ways_to_write_four_chords(text):
    assert parse_progression(text).chords == chords("Am F C G")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("C-7", "Cm7"),
        ("D-7-G7-CΔ", "Dm7 G7 Cmaj7"),
        ("C-7 F7-9 Bb-Δ7", "Cm7 F7b9 BbmM7"),
        ("Dm7-b5 c-add9", "Dm7b5 Cmadd9"),
        ("e5-b5-a5 e9-b9 c9-b5", "E5 B5 A5 E9 B9 C9b5"),
        ("f-bb-b-bm-b7", "F Bb B Bm B7"),
        ("C7(b9, #11),F6/9,G/B", "C7b9#11 F69 G/B"),
        ("C7 (b9) F", "C7b9 F"),
        ("B flat minor, F sharp, E-flat", "Bbm F# Eb"),
        ("C maj7 A m7 G sus4", "Cmaj7 Am7 Gsus4"),
        ("C7 CM7 Cm7", "C:7 C:maj7 C:min7"),
        ("C | % | F G | %", "C C F G F G"),
        ("C % G", "C C G"),
        ("Am |: C G :| F", "Am C G C G F"),
        ("||: C G :||: F :||", "C G C G F F"),
        ("|: C G :|: F :|", "C G C G F F"),
        ("𝄆 C G 𝄇 ×3", "C G C G C G"),
        ("C G (x2)\nF 3x", "C G C G F F F"),
        ("Am (C G) x2", "Am C G C G"),
        ("|: C |1. G :|2. F |", "C G C F"),
        ("ii7 V7 Imaj7", "Dm7 G7 Cmaj7"),
        ("ii-7-V7-IΔ", "Dm7 G7 Cmaj7"),
        ("I-bVII-♭VI-#iv°", "C Bb Ab F#dim"),
        ("viio7 vii° viiø7 iim7b5 III+ iiM7", "Bdim7 Bdim Bm7b5 Dm7b5 E+ DmM7"),
        ("I V7/V V/vi vii°7/ii V/V/V IV/IV", "C D7 E C#dim7 A Bb"),
        ("i VI III VII", "Cm Ab Eb Bb"),
        ("i bVI bIII bVII", "Cm Ab Eb Bb"),
        ("VI VII i7 V/III", "Ab Bb Cm7 Bb"),
        ("i vii°7 #vii° V I", "Cm Bdim7 Bdim G C"),
        ("I VI II V i", "C A D G Cm"),
        ("I6 ii6 I6/4 V65 V4/3 V42 I/3", "C/E Dm/F C/G G7/B G7/D G7/F C/E"),
        ("Em7 b5 A7 b9 Dm", "Em7b5 A7b9 Dm"),
        ("G /F# Em /D", "G G/F# Em Em/D"),
        ("G e a D7", "G Em Am D7"),
        ("Do Sol/Si Lam Fa", "C G/B Am F"),
        ("| D | A | %% | G |", "D A D A G"),
        ("I V2 I6 ii2 V2/IV", "C G7/F C/E Dm7/C C7/Bb"),
        ("i ♮VI V", "Cm A G"),
        ("iv VII III VI", "Fm Bb Eb Ab"),
        ("I V6-5 I", "C G C"),
        ("i N V i", "Cm Db G Cm"),
        ("N6 Cad64 Ger65 V53 V54 IVM65 subV7", "Db/F C/G Ab7 G Gsus4 Fmaj7/A Db7"),
        ("Iadd6 I6/9 Vsus4", "C6 C69 Gsus4"),
    ],
)
def test_meaning(text, names):
    assert parse_progression(text).chords == chords(names)


@pytest.mark.parametrize("text", ["I ? vi IV", "I X vi IV", "I ... vi IV", "C-?-Am-F"])
def test_wildcards(text):
    assert parse_progression(text).chords == [*chords("C"), None, *chords("Am F")]


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("C G Am F", None),
        ("|: C G :|", None),
        ("I I I I IV IV I", [4, 2, 1]),
        ("| C | G Am | F . . G |", [1, 0.5, 0.5, 0.75, 0.25]),
        ("C / G / Am / / /", [2, 2, 4]),
    ],
)
def test_proportions(text, lengths):
    assert parse_progression(text).merged().lengths == lengths


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Am Fmja7 C", "'Fmja7' is not a chord: did you mean 'Fmaj7'"),
        ("Am-F-Hm", "'Hm' is not a chord: did you mean 'Bm'"),
        ("I IIII V", "'IIII' is not a chord: did you mean 'IV'"),
        ("I Vsu4", "did you mean 'Vsus4'"),
        ("C/G/Am/F", "'C/G/Am/F' is not a chord"),
        ("AmFCG", "'AmFCG' is not a chord"),
        ("C & G", "'&' is not a chord"),
        ("? ?", "no chords"),
        ("C g f", "may be major or minor"),
        ("I -VII IV", "may be a flat"),
        ("/B C", "needs a chord before it"),
        ("I #bII", "'#bII' is not a chord"),
        ("C G in A", "'in' is not a chord"),
        ("1 5 6m 4", "Roman numerals"),
        ("C IV G", "use one kind"),
        ("I IV/V", "write it with chord names"),
        ("I V/7", "write it with chord names"),
        ("", "no chords"),
        ("| N.C. | % |", "no chords"),
        ("C " * 257, "more than 256 chords"),
        ("C x999999999", "more than 256 chords"),
        ("C" * 10_001, "longer than 10,000"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(UsageError, match=message):
        parse_progression(text)

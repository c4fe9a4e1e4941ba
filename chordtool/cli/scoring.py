"""The scoring options that several commands share."""

from chordtool.align.scoring import CHOICES, KEYS, Scoring
from chordtool.cli.arguments import Arguments, choice, number
from chordtool.inputs.scoring import named_scoring

SCORING_OPTIONS = """
Scoring options:
  --scoring=NAME    One plain alignment: freedman, hanna, or a JSON file such as
                    anneal writes. Each option below changes the scoring named,
                    or freedman if none is.
  --distance=NAME   How chords are compared: harte, tps or consonance.
  --multiplier=X    A pair of chords scores X times its similarity (0 to 1)...
  --subtractor=X    ...less X, rounded.
  --gap-open=N      The cost of a gap's first chord.
  --gap-extend=N    The cost of each further chord in a gap.
  --normalize=HOW   none, or self: divide by the larger of the two self-scores.
  --sequence=KIND   changes (each chord once) or timed (one chord a second).
  --alphabet=NAME   chordino, sevenths, triads or majmin.
"""


def scoring_argument(arguments: Arguments) -> Scoring | None:
    """The scoring asked for, or None if no scoring option was given."""
    changes = {}
    for key in KEYS:
        option = f"--{key.replace('_', '-')}"
        value = choice(arguments, option, CHOICES[key]) if key in CHOICES else number(arguments, option)
        if value is not None:
            changes[key] = value
    name = arguments["--scoring"]
    if name is None and not changes:
        return None
    return named_scoring("freedman" if name is None else name, changes)

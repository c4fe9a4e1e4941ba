"""The scoring options that several commands share."""

from chordtool.align.scoring import KEYS, Scoring
from chordtool.api.named_scoring import named_scoring
from chordtool.cli.arguments import Arguments, numbers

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
    changes = {key: value for key, value in numbers(arguments, *KEYS).items() if value is not None}
    name = arguments["--scoring"]
    if name is None and not changes:
        return None
    return named_scoring("freedman" if name is None else name, changes)

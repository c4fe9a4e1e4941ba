"""From INPUT arguments to songs."""

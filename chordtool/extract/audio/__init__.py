"""From a recording, or its chroma, to chords."""

"""Music theory with no I/O: chords, labels, alphabets, distances and keys."""

"""From one file (audio, MIDI, chroma or annotation) to its chords."""

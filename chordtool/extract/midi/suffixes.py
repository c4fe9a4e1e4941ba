"""The file names that are taken for MIDI."""

SUFFIXES = frozenset({".mid", ".midi", ".kar", ".rmi", ".smf"})

"""Smith-Waterman alignment over 12 transpositions: integers in, integers out."""

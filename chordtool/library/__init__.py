"""A store opened for searching, with a daemon or without."""

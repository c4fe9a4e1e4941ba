"""The sizes past which input is refused. docs/limits.md lists them."""

MAX_SECONDS = 24 * 3600  # of audio, MIDI or annotation
MAX_CHORDS = 100_000  # in a song
MAX_FILE_CHORDS = 1_000_000  # in all the songs of one file
MAX_LINE_BYTES = 16 * 2**20  # in a song stream
MAX_TEXT_BYTES = 64 * 2**20  # in an annotation, class table or scoring file
MAX_MIDI_BYTES = 8 * 2**20
MAX_LABEL_LENGTH = 100
MAX_LABELS = 65_535  # different ones in a collection
MAX_PROGRESSION_CHORDS = 256
MAX_PROGRESSION_LENGTH = 10_000  # characters
MAX_QUERY_CHORDS = 10_000  # in a song used as a query
MAX_QUERY_SECONDS = 4 * 3600
MAX_STATS_LENGTH = 10  # chords that are counted in a row, after any given ones
MAX_TOP = 10_000
MAX_BODY_BYTES = 2**20  # of a request to the daemon
MAX_FCC_SONGS = 5_000  # whose pairs are ranked together, by fcc on two collections and by anneal

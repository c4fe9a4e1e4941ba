"""The file names that are taken for audio, or for video with a sound track."""

SUFFIXES = frozenset(
    {
        *(".wav", ".wave", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".caf", ".au"),
        *(".flac", ".ape", ".wv", ".tta", ".dsf"),
        *(".mp3", ".mp2", ".ogg", ".oga", ".opus", ".m4a", ".m4b", ".aac", ".ac3", ".wma", ".mpc", ".mka"),
        *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ogv", ".wmv", ".flv", ".mpg", ".mpeg", ".3gp"),
    }
)

"""From INPUT arguments (files, folders, streams, stores) to songs, in parallel."""

"""Our ranking of the versions of a song. docs/ranking.md explains it."""

"""The passages that songs share: for `compare`, `scan` and `dupes`."""

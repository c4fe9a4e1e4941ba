"""Tells files that were deleted or moved from those on a drive that is merely away."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from chordtool.indexing.catalogue import Catalogue, Record
from chordtool.indexing.survey import Content, Survey, content_of, innermost
from chordtool.inputs.source import as_prefix
from chordtool.inputs.walk import is_hidden
from chordtool.store.settings import Recipe

_FEW = 10  # songs, whose loss is believed whatever part of a folder they were

Obstacle = tuple[str, str]  # a folder, and why what it held cannot be seen


class Losses:
    """While there are `doubts`, nothing is `deleted`."""

    def __init__(
        self, survey: Survey, catalogue: Catalogue, remembered: Mapping[str, Recipe], prune: bool
    ) -> None:
        self._survey, self._catalogue, self._remembered = survey, catalogue, remembered
        self._obstacle = cache(self._find_obstacle)
        self._listed = sorted(survey.files)
        gone = {path: record for path, record in survey.records.items() if path not in survey.files}
        self.moved = self._find_moves(gone)  # new path: the old record
        for record in self.moved.values():
            gone.pop(record.path, None)
        if not prune:  # A file that cannot be read keeps its song.
            gone = {path: record for path, record in gone.items() if path not in survey.errors}
        self.forgotten = self._abandoned_folders(prune)
        self.doubts = {} if prune else self._find_doubts(gone)  # a folder: what is wrong with it
        self.deleted = [] if self.doubts else [gone[path] for path in sorted(gone)]

    def _find_moves(self, gone: dict[str, Record]) -> dict[str, Record]:
        """Each file known from another name takes the place of one with its content that is gone."""
        arrivals = [match for match in self._survey.matches if match.known.path != match.path]
        if not arrivals:
            return {}
        wanted = {content_of(match.path, match.source) for match in arrivals}
        departed: dict[Content, dict[str, Record]] = defaultdict(dict)
        known = self._catalogue.of_sizes({match.source.version.size for match in arrivals})
        for record in sorted(known, key=lambda record: record.path in gone):
            content = content_of(record.path, record.source)
            if content in wanted and record.path not in self._survey.files and self._has_left(record, gone):
                departed[content][record.path] = record
        moved = {}
        for match in arrivals:
            if left := departed[content_of(match.path, match.source)]:
                moved[match.path] = (
                    left.pop(match.known.path) if match.known.path in left else left.popitem()[1]
                )
        old_paths = _song_paths(moved.values())

        @cache
        def is_believed(obstacle: Obstacle | None) -> bool:
            """A few copies of songs on an absent drive are not that drive's library in a new place."""
            held = self._catalogue.songs_below(obstacle[0]) if obstacle else 0
            return not obstacle or not held or _count_below(old_paths, obstacle[0]) > held / 2

        return {
            path: old for path, old in moved.items() if is_believed(self._obstacle(os.path.dirname(old.path)))
        }

    def _has_left(self, record: Record, gone: dict[str, Record]) -> bool:
        try:
            os.lstat(record.path)
        except (FileNotFoundError, NotADirectoryError):
            return True
        except (OSError, ValueError):
            return False
        # It can still be reached, through a link or in other letter case, but is listed by its new name.
        return record.path in gone and not innermost(self._survey.errors, record.path)

    def _find_obstacle(self, folder: str) -> Obstacle | None:
        """Why the files that were in this folder may exist although they were not seen."""
        survey = self._survey
        if failed := innermost(survey.errors, folder):
            return failed, f"cannot be read ({survey.errors[failed].cause})"
        root = innermost(self._remembered, folder)
        if root and not os.path.isdir(root):
            return root, "is missing"
        while not os.path.lexists(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        try:
            if all(map(is_hidden, os.listdir(folder))):
                return folder, "is suddenly empty"
        except NotADirectoryError:
            return None
        except OSError as error:  # Such as a link to a drive that is away.
            return folder, f"cannot be read ({error.strerror})"
        if root and root in survey.roots and not _count_below(self._listed, root):
            return root, "is suddenly empty of music"
        return None

    def _abandoned_folders(self, prune: bool) -> set[str]:
        """Remembered folders that are missing, and whose songs are all pruned or found elsewhere."""
        left = _song_paths(self.moved.values())
        abandoned: set[str] = set()
        for root in sorted(self._remembered):
            pruned = prune and root in self._survey.errors
            if not (pruned or left) or os.path.isdir(root):
                continue
            all_moved = 0 < _count_below(left, root) == self._catalogue.songs_below(root)
            if pruned or all_moved or innermost(dict.fromkeys(abandoned), root):
                abandoned.add(root)
        return abandoned

    def _find_doubts(self, gone: dict[str, Record]) -> dict[str, str]:
        survey = self._survey
        lost = _song_paths(gone.values())
        folders = {os.path.dirname(path) for path in lost}
        folders |= survey.errors.keys() & self._remembered.keys() - self.forgotten
        doubts = dict(sorted(filter(None, map(self._obstacle, folders))))
        if doubts or len(lost) <= _FEW:
            return doubts
        songs = _song_paths(survey.records.values())
        for root in (*survey.roots, ""):
            missing, held = _count_below(lost, root), _count_below(songs, root)
            if missing > max(_FEW, held / 5):
                return {root or "the library": f"has lost {missing:,} of its {held:,} songs"}
        return {}


def _song_paths(records: Iterable[Record]) -> list[str]:
    return sorted(record.path for record in records if not record.failure)


def _count_below(sorted_paths: list[str], folder: str) -> int:
    first = as_prefix(folder)
    return bisect_left(sorted_paths, first[:-1] + "0") - bisect_left(sorted_paths, first)  # "0" follows "/".

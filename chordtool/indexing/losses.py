"""Tells files that were deleted from those on a drive that is merely away."""

import os
from bisect import bisect_left
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.listing import Listing
from chordtool.inputs.walk import is_hidden
from chordtool.paths import as_prefix, innermost, os_path
from chordtool.store.origins import State

# A folder that loses more songs than this, and more than this share of them, has had a mass loss.
_FEW_SONGS, _USUAL_SHARE = 10, 0.2


class Obstacle(NamedTuple):
    folder: str
    cause: str  # why what it held cannot be seen


class HeldLoss(NamedTuple):
    """Songs whose files seem to be gone, but which were not removed."""

    description: str
    paths: list[str]  # Pruning these takes those songs and no others.


class Losses:
    def __init__(self, listing: Listing, catalogue: Catalogue) -> None:
        self._listing, self._catalogue, self._remembered = listing, catalogue, catalogue.settings.folders
        self._listed = sorted(listing.files)
        self.obstacle = cache(self._find_obstacle)

    def abandoned_folders(self, moved: Collection[str], prune: bool) -> set[str]:
        """Remembered folders that are missing, and whose songs are all pruned or were found elsewhere."""
        left = sorted(moved)
        abandoned: set[str] = set()
        for root in sorted(self._remembered):
            pruned = prune and root in self._listing.errors
            if not (pruned or left) or os.path.isdir(os_path(root)):
                continue
            all_moved = max(self._catalogue.tracked_below(root), 1) <= count_below(left, root)
            if pruned or all_moved or innermost(abandoned, root):
                abandoned.add(root)
        return abandoned

    def held(self, gone: Collection[str], broken: Collection[str], abandoned: set[str]) -> list[HeldLoss]:
        """The reasons to remove none of the songs whose files are `gone` or `broken`; usually none."""
        missing_roots = self._listing.errors.keys() & self._remembered.keys() - abandoned
        obstacles = dict(
            sorted(filter(None, map(self.obstacle, {*map(os.path.dirname, gone), *missing_roots})))
        )
        lost = sorted([*gone, *broken])
        rest = [path for path in lost if not innermost(obstacles, path)]
        mass_losses = self._mass_losses(rest, sorted(broken))
        held = []
        if rest and (obstacles or mass_losses):
            description = "; ".join(mass_losses) or f"the files of {_songs(len(rest))} are gone"
            held.append(HeldLoss(description, sorted({self._widest_path(path, obstacles) for path in rest})))
        for folder, cause in obstacles.items():
            held.append(HeldLoss(f"{folder} {cause}, and held {_songs(count_below(lost, folder))}", [folder]))
        return held

    def _mass_losses(self, lost: list[str], broken: list[str]) -> list[str]:
        if len(lost) < 2:
            return []
        songs = sorted(path for path, origin in self._listing.songs.items() if origin.state == State.TRACKED)
        found = {}
        for root in (*self._listing.roots, ""):
            missing, held = count_below(lost, root), count_below(songs, root)
            if missing > max(_FEW_SONGS, _USUAL_SHARE * held) or 1 < held == count_below(broken, root):
                found[root] = f"{root or 'the store'} has lost {missing:,} of its {held:,} songs"
        by_folder = [text for root, text in found.items() if root]
        if by_folder and (others := sum(not innermost(found, path) for path in lost)):
            by_folder.append(f"the files of {_songs(others)} elsewhere are gone")
        return by_folder or list(found.values())

    def _widest_path(self, path: str, obstacles: Collection[str]) -> str:
        """The outermost listed folder above a file that holds no obstacle, or else the file."""
        while innermost(self._listing.roots, parent := os.path.dirname(path)) and parent != path:
            if any(folder.startswith(as_prefix(parent)) for folder in obstacles):
                break
            path = parent
        return path

    def _find_obstacle(self, folder: str) -> Obstacle | None:
        """Why the files that were in this folder may exist although they were not seen."""
        listing = self._listing
        if failed := innermost(listing.errors, folder):
            return Obstacle(failed, f"cannot be read ({listing.errors[failed].cause})")
        root = innermost(self._remembered, folder)
        if root and not os.path.isdir(os_path(root)):
            return Obstacle(root, "is missing")
        while not os.path.lexists(os_path(folder)) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        try:
            if all(map(is_hidden, os.listdir(os_path(folder)))):
                return Obstacle(folder, "is suddenly empty")
        except NotADirectoryError:
            return None
        except OSError as error:  # Such as a link to a drive that is away.
            return Obstacle(folder, f"cannot be read ({error.strerror})")
        if root and root in listing.roots and not count_below(self._listed, root):
            return Obstacle(root, "is suddenly empty of music")
        return None


def count_below(sorted_paths: list[str], folder: str) -> int:
    first = as_prefix(folder)
    return bisect_left(sorted_paths, first[:-1] + "0") - bisect_left(sorted_paths, first)  # "0" follows "/".


def _songs(count: int) -> str:
    return f"{count:,} song{'s' * (count != 1)}"

"""From links to groups, such that no group holds two songs only because a third has part of each."""

from collections import defaultdict
from typing import NamedTuple

from chordtool.align.scoring import Scoring
from chordtool.collection import Collection
from chordtool.progress import Progress
from chordtool.search.dupes.links import Link, Relation, exact_copies, plain_links, ranked_links
from chordtool.search.dupes.medleys import with_medleys_marked
from chordtool.search.searcher import Searcher

DEFAULT_MAX_EXPECT = 0.007
_CLOSEST_FIRST = ("copy", "version", "part")


class Member(NamedTuple):
    id: str
    expect: float  # of its closest link within the group; 0 for an exact copy
    relation: Relation
    linked_to: str


def find_groups(
    searcher: Searcher,
    max_expect: float = DEFAULT_MAX_EXPECT,
    scoring: Scoring | None = None,
    progress: Progress | None = None,
) -> list[list[Member]]:
    """Groups and their members come in id order. Only our own ranking avoids comparing all pairs."""
    originals, links = exact_copies(searcher.songs)
    progress = progress or Progress()
    progress.found(len(originals))
    for found in (
        plain_links(searcher, originals, max_expect, scoring)
        if scoring
        else ranked_links(searcher.versions, originals, max_expect)
    ):
        links += found
        progress.done()
    return _groups(searcher.songs, with_medleys_marked(searcher.versions, links))


def _groups(songs: Collection, links: list[Link]) -> list[list[Member]]:
    """A work is a song with its copies and versions. A group is one work, or two that share a part."""
    from scipy.cluster.hierarchy import DisjointSet

    works = DisjointSet(sorted({row for link in links for row in link[:2]}))
    for link in links:
        if link.relation != "part":
            works.merge(*link[:2])
    links_of: dict[frozenset[int], list[Link]] = defaultdict(list)
    for link in links:
        links_of[frozenset(map(works.__getitem__, link[:2]))].append(link)
    pairs = [joined for joined in links_of if len(joined) == 2]
    paired = {work for pair in pairs for work in pair}
    groups = [found for joined, found in links_of.items() if paired.isdisjoint(joined)]
    groups += [
        [*links_of[pair], *(link for work in pair for link in links_of.get(frozenset([work]), ()))]
        for pair in pairs
    ]
    return sorted(_members(songs, group) for group in groups)


def _members(songs: Collection, links: list[Link]) -> list[Member]:
    members: dict[int, Member] = {}
    for first, second, expect, relation in links:
        for row, other in ((first, second), (second, first)):
            member = Member(songs.id(row), expect, relation, songs.id(other))
            members[row] = min(
                members.get(row, member), member, key=lambda each: (_CLOSEST_FIRST.index(each.relation), each)
            )
    return sorted(members.values())

"""Keeps a person's edits when a song's file is read again."""

from collections.abc import Sequence
from dataclasses import replace
from operator import ne

from chordtool.errors import InputError
from chordtool.extract.files import is_recording
from chordtool.harmony.alphabets import ALPHABETS, simplify_song
from chordtool.song import Song, numbered_id
from chordtool.store.contents import StoredSong
from chordtool.store.origins import READ_FIELDS, Origin, State
from chordtool.store.source import Checksums, chords_checksum

_TAGS = ("title", "artist")
_WITH_THE_CHORDS = ("alphabet", "timed", "key", "key_confidence")
_LEAST_SHARE_OF_SAME_MUSIC = 0.5
_MOST_SHARE_ROUNDED = 0.01


def with_files_edits(
    new: Sequence[StoredSong], old: Sequence[StoredSong], asked_for: bool
) -> tuple[list[StoredSong], list[InputError]]:
    """`with_edits` for all of a file's songs. An edited one that the file has lost is kept after them."""
    songs, complaints, source = [*new], [], new[0].origin.source
    assert source
    is_single = len(new) == len(old) == 1
    free = dict(enumerate(new))
    for stored in old if is_single else [stored for stored in old if stored.origin.is_edited]:
        if (at := 0 if is_single else _successor(stored, free)) is not None:
            songs[at], more = with_edits(free.pop(at), stored, asked_for, "--reextract --force")
            complaints += more
            continue
        assert stored.origin.source
        song = replace(
            stored.song,
            id=numbered_id(source.path, len(songs) + 1),
            fields={**stored.song.fields, "songs_in_file": len(new)},
        )
        was = stored.origin.source._replace(path=source.path, folder=source.folder)
        songs.append(StoredSong(song, stored.origin._replace(source=was, state=State.ORPHANED)))
        if stored.origin.state != State.ORPHANED:
            cause = f"its file no longer has this song, but it was edited, so it is kept as {song.id}"
            complaints.append(InputError(stored.song.id, cause))
    return songs, complaints


def _successor(old: StoredSong, readings: dict[int, StoredSong]) -> int | None:
    """Which reading is of the same song: by its chords and title as they were read, or else by either."""
    as_read = old.origin.source and old.origin.source.checksums
    best, found = (0, False), None
    for at, (song, origin) in readings.items() if as_read else ():
        assert as_read and origin.source and origin.source.checksums
        now = origin.source.checksums
        likeness = 2 * (now.chords == as_read.chords) + (
            "title" in song.fields and now.title == as_read.title
        )
        if likeness and (likeness, song.id == old.song.id) > best:
            best, found = (likeness, song.id == old.song.id), at
    return found


def with_edits(
    new: StoredSong, old: StoredSong, asked_for: bool, overriding: str
) -> tuple[StoredSong, list[InputError]]:
    """A new reading, with what a person changed in the old song, and a complaint if that costs its chords.

    `asked_for` says that the user wanted new chords, rather than that the file changed.
    `overriding` is the options that would have discarded the edits.
    """
    as_read = old.origin.source and old.origin.source.checksums
    fields = {**new.song.fields, **_kept_fields(new.song, old.song, as_read)}
    origin, chords, complaints = new.origin, new.song.chords, []
    if chords_checksum(chords) != chords_checksum(old.song.chords) and _has_own_chords(
        old, new.song, asked_for
    ):
        chords = old.song.chords
        fields |= {name: old.song.fields.get(name) for name in _WITH_THE_CHORDS}
        if asked_for or not _was_read_so(old.song, new.song, as_read):
            cause = (
                "its chords were edited" if asked_for else "its music has changed, but its chords were edited"
            )
            advice = f"so they are kept: to discard all edits to this song, index it with {overriding}"
            complaints.append(InputError(new.song.id, f"{cause}, {advice}"))
    absent = {name for name in READ_FIELDS - {"tempo"} if fields.get(name) is None}
    song = Song(new.song.id, chords, {name: value for name, value in fields.items() if name not in absent})
    own_recipe = origin.own_recipe or song.fields.get("alphabet") != origin.alphabet
    return StoredSong(song, Origin.of(song, origin.source, origin.state, own_recipe)), complaints


def _kept_fields(new: Song, old: Song, as_read: Checksums | None) -> dict[str, object]:
    """Those that a person added or corrected. A tag that has since changed in the file is the later word."""
    kept = {name: value for name, value in old.fields.items() if name not in READ_FIELDS}
    if as_read is None:
        return kept | {
            name: old.fields[name] for name in _TAGS if name in old.fields and name not in new.fields
        }
    parts = zip(Checksums._fields, as_read, Checksums.of(old), Checksums.of(new), strict=True)
    for name, before, stored, now in parts:
        if name != "chords" and stored != before and (now == before or name not in _TAGS):
            kept[name] = old.fields.get(name)
    return kept


def _has_own_chords(old: StoredSong, new: Song, asked_for: bool) -> bool:
    """A song from the first release has no record of edits, so it has them if it is the same recording."""
    source = old.origin.source
    if source is None or source.checksums:
        return source is None or old.origin.edited_chords
    return not asked_for and is_recording(new.id) and _is_same_music(old.song, new)


def _is_same_music(old: Song, new: Song) -> bool:
    if old.trace:
        return _has_same_trace(old, new)
    shared = sum(end - start for start, end, _ in set(old.chords) & set(new.chords))
    return bool(shared) and shared > _LEAST_SHARE_OF_SAME_MUSIC * new.chords[-1][1]


def _has_same_trace(old: Song, new: Song) -> bool:
    """Another processor's rounding may change a few symbols."""
    ours, theirs = old.trace, new.trace
    return len(ours) == len(theirs) and sum(map(ne, ours, theirs)) < _MOST_SHARE_ROUNDED * len(ours)


def _was_read_so(old: Song, new: Song, as_read: Checksums | None) -> bool:
    """Whether the file still gives the chords that were edited, which may have been simplified since."""
    if as_read is None:
        return _is_same_music(old, new)
    return as_read.chords in chord_checksums(new)


def chord_checksums(song: Song) -> list[int]:
    """Of its chords as they are, and in each alphabet."""
    versions = song, *(simplify_song(song, alphabet) for alphabet in ALPHABETS)
    return [chords_checksum(version.chords) for version in versions]

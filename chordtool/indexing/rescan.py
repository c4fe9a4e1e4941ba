"""Plans the steps that bring a store into line with files and folders."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain

from chordtool.errors import InputError, NotMusicError
from chordtool.extract.files import is_recording, kind_of
from chordtool.extract.options import ExtractOptions
from chordtool.extract.titles import is_placeholder
from chordtool.indexing.catalogue import Catalogue
from chordtool.indexing.comparison import FileComparison, Verdict, are_alike
from chordtool.indexing.edits import chord_checksums, with_files_edits
from chordtool.indexing.listing import Listing
from chordtool.indexing.losses import HeldLoss, Losses
from chordtool.indexing.moves import has_left, moved
from chordtool.indexing.plan import Change, Request, Step
from chordtool.inputs.extraction import Extraction, Outcome, extract_all, is_quick
from chordtool.inputs.walk import File, Folder, without_songs
from chordtool.paths import innermost
from chordtool.progress import Progress
from chordtool.song import Song
from chordtool.store.contents import StoreBuilder, StoredSong
from chordtool.store.origins import Origin, State
from chordtool.store.settings import Failure, Recipe
from chordtool.store.source import Source, simplified, source_of, with_source, without_source

_FOR_A_TRACE = ExtractOptions("native")  # Both engines give the same trace, and this one needs no plugin.
_GAINED_BY_MIDI = ("tempo", "bars", "title", "artist")  # with its trace


class Rescan:
    """Lists and compares when it is made. It never changes the store."""

    def __init__(
        self, catalogue: Catalogue, targets: Iterable[File | Folder], request: Request, progress: Progress
    ) -> None:
        self._catalogue, self._request, self._progress = catalogue, request, progress
        self.listing = listing = Listing(catalogue, targets, request.update)
        self._losses = Losses(listing, catalogue)
        self._comparison = FileComparison(listing, catalogue, self._losses, request, progress)
        moved = set(self._comparison.moves.values())
        self._abandoned = self._losses.abandoned_folders(moved, request.prune)
        self._failures = dict(catalogue.settings.failures)
        self.to_read = {
            verdict.file.path: verdict for verdict in self._comparison.verdicts if verdict.must_read
        }
        # A file that is there but cannot be read keeps its song.
        seen = {*listing.files, *moved, *listing.duplicates, *(() if request.prune else listing.errors)}
        self._gone = {
            path: origin for path, origin in listing.songs.items() if origin.is_local and path not in seen
        }
        # A file that was both renamed and retagged is known only by the chords that it gives.
        self._edited_and_gone: dict[int, list[str]] = defaultdict(list)
        for path, origin in self._gone.items():
            checksums = origin.source and origin.source.checksums
            if origin.is_edited and checksums and not innermost(listing.errors, path):
                self._edited_and_gone[checksums.chords].append(path)
        self.held: list[HeldLoss] = []  # known after the last step

    def needs_engine(self) -> bool:
        return any(is_recording(path) and not verdict.trace_only for path, verdict in self.to_read.items())

    def reached(self) -> set[str]:
        """The songs that will be read again or removed."""
        gone = [] if self._held_losses([]) else self._gone
        return {*self.listing.files, *self._comparison.moves.values(), *self.listing.duplicates, *gone}

    def steps(self, engine: str, save_early: Callable[[Step], None]) -> Iterator[Step]:
        """Removals come last, once it is known how many files are broken.

        A file's step is also given to `save_early` as soon as it is known, out of order and on another
        thread, so that one slow file keeps no others out of a checkpoint.
        """
        yield self._settings_step()
        # A folder that is new to the store, and that gives it nothing, is remarked on.
        empty = {
            root
            for root in self.listing.roots
            if root not in self._catalogue.settings.folders and not self._catalogue.below(root)
        }
        for step in chain([self._known_content_step()], self._reading_steps(engine, save_early)):
            empty = {
                root for root in empty if not any(innermost({root}, change.id) for change in step.changes)
            }
            yield step
        yield Step(complaints=[*filter(None, map(without_songs, sorted(empty)))])
        yield self._removal_step()

    def _settings_step(self) -> Step:
        settings, request, step = self._catalogue.settings, self._request, Step()
        for root in self.listing.roots:
            recipe = self._catalogue.recipe(root).changed(request.choices)
            is_only_pruned = request.prune and innermost(settings.folders, root) not in (None, root)
            if (
                root not in self.listing.errors
                and settings.folders.get(root) != recipe
                and not is_only_pruned
            ):
                step.folders[root] = recipe
        options = Recipe(settings.options).changed(request.choices).options
        step.options = None if options == settings.options else options
        return step

    def _known_content_step(self) -> Step:
        """One step for all, since files may have swapped their names."""
        songs, duplicates = StoreBuilder(), self._ids(self.listing.duplicates)
        vacated = [*self._ids(self._comparison.moves.values()), *duplicates]
        step = Step([Change("remove", song_id) for song_id in duplicates], removed=vacated)
        for own, _ in filter(None, map(self._catalogue.song, self.listing.own_songs)):
            songs.add(StoredSong(own, Origin.of(own, None, State.NO_FILE)))
        for verdict in self._comparison.verdicts:
            if verdict.source:
                part = self._without_reading(verdict, verdict.source)
                step.changes += part.changes
                step.complaints += part.complaints
                vacated += part.removed
                step.failures |= part.failures
                for song in part.songs:
                    songs.add(song)
        step.packed = songs.build() if songs else None
        return step

    def _without_reading(self, verdict: Verdict, source: Source) -> Step:
        path, previous = source.path, verdict.previous
        if failure := verdict.failure:
            step = self._failure_step(Failure(failure.cause, source))
            other = failure.source.path
            if other not in self.listing.files and has_left(other, self.listing):
                step.failures[other] = None
            elif other != path and failure.cause:
                step.complaints.append(InputError(path, failure.cause))
            return step
        old = self._catalogue.songs_of(verdict.copy_of or previous or "")
        kept = [moved(stored, source) for stored in old]
        if verdict.copy_of:
            return self._songs_step([with_source(song, source) for song, _ in kept], verdict)
        moves = [Change("move", new.song.id, was.song.id) for new, was in zip(kept, old, strict=True)]
        step = Step([] if previous == path else moves, songs=kept)
        if not verdict.must_read and any(origin.alphabet != verdict.recipe.alphabet for _, origin in kept):
            self._simplify(step, verdict)
        self._clear_failure(path, step)
        return step

    def _simplify(self, step: Step, verdict: Verdict) -> None:
        """Stored chords can be simplified without their file, unless they are a person's."""
        if any(origin.edited_chords or "source" in song.fields for song, origin in step.songs):
            self.to_read[verdict.file.path] = verdict
            return
        step.changes = step.changes or [Change("update", song.id) for song, _ in step.songs]
        step.songs = [
            self._tracked(simplified(stored.exported(), verdict.recipe.alphabet), verdict)
            for stored in step.songs
        ]

    def _reading_steps(self, engine: str, save_early: Callable[[Step], None]) -> Iterator[Step]:
        request, verdicts = self._request, []
        for verdict in self.to_read.values():
            # Whatever these give, they take nothing away, so a dry run need not wait for them.
            origin = self.listing.songs.get(verdict.previous or "")
            is_harmless = not (origin and origin.is_edited) if verdict.source else not verdict.previous
            if request.dry_run and is_harmless and not self._edited_and_gone and not is_quick(verdict.file):
                yield Step(self._listed(verdict))
            else:
                verdicts.append(verdict)
        if not verdicts:
            return
        self._progress.found(len(verdicts))
        tasks = (
            Extraction(
                each.file, _FOR_A_TRACE if each.trace_only else replace(each.recipe.options, engine=engine)
            )
            for each in verdicts
        )
        on_done = None if self._edited_and_gone else lambda outcome: save_early(self._outcome_step(outcome))
        with closing(
            extract_all(tasks, jobs=request.jobs, scheduler=request.scheduler, on_done=on_done)
        ) as outcomes:
            for outcome in outcomes:
                step = self._outcome_step(outcome)
                step.complaints[:0] = outcome.complaints()
                yield step
                self._progress.done()

    def _outcome_step(self, outcome: Outcome) -> Step:
        result = outcome.result
        if outcome.source is None:
            return Step()
        if isinstance(result, list):
            verdict = self.to_read[outcome.source.path]
            return (
                self._trace_step(result[0], verdict)
                if verdict.trace_only
                else self._songs_step(result, verdict)
            )
        cause = None if isinstance(result, NotMusicError) else str(result).removeprefix(f"{result.path}: ")
        return self._failure_step(Failure(cause, outcome.source))

    def _trace_step(self, reading: Song, verdict: Verdict) -> Step:
        old = self._catalogue.song(verdict.previous or "")
        assert old
        is_midi = kind_of(reading.id) == "midi"
        gained = {
            name: reading.fields[name] for name in _GAINED_BY_MIDI if name in reading.fields and is_midi
        }
        kept = {
            name: value
            for name, value in old.song.fields.items()
            if not (name == "title" and "title" in gained and is_placeholder(str(value)))
        }
        song = Song(reading.id, old.song.chords, {**gained, **kept, "trace": reading.fields["trace"]})
        origin = old.origin._replace(source=verdict.source, state=State.TRACKED)
        return Step(self._listed(verdict), songs=[StoredSong(song, origin)])

    def _songs_step(self, readings: list[Song], verdict: Verdict) -> Step:
        """Stores what reading a file gave, with the edits of the songs that it replaces."""
        path, previous = verdict.file.path, verdict.previous
        step = Step(self._listed(verdict, [song.id for song in readings]))
        if not previous and (previous := self._edited_predecessor(readings[0])):
            step.changes, step.removed = [Change("move", path, previous)], self._catalogue.ids_of(previous)
            alphabet = self._comparison.recipe(verdict.file, self._gone.pop(previous)).alphabet
            verdict = verdict._replace(recipe=verdict.recipe._replace(alphabet=alphabet))
        step.songs = [self._tracked(simplified(song, verdict.recipe.alphabet), verdict) for song in readings]
        old = self._catalogue.songs_of(previous) if previous else []
        if old and not self._request.force:
            is_same_content = bool(verdict.source and not verdict.copy_of)
            step.songs, step.complaints = with_files_edits(step.songs, old, is_same_content)
        # The file may now have fewer songs.
        spare = {was.song.id.replace(previous or "", path, 1) for was in old if was.origin.source} - {
            song.id for song, _ in step.songs
        }
        step.removed = [*step.removed, *spare]
        step.changes += [Change("remove", song_id) for song_id in sorted(spare)]
        self._clear_failure(path, step)
        return step

    def _edited_predecessor(self, reading: Song) -> str | None:
        for checksum in chord_checksums(reading) if self._edited_and_gone else ():
            if paths := self._edited_and_gone.get(checksum):
                return paths.pop(0)
        return None

    def _tracked(self, song: Song, verdict: Verdict) -> StoredSong:
        ours, folders = verdict.recipe, self._comparison.folder_recipe(verdict.file)
        own_recipe = ours.alphabet != folders.alphabet or not are_alike(
            song.id, ours.options, folders.options
        )
        plain = without_source(song)
        return StoredSong(plain, Origin.of(plain, source_of(song), State.TRACKED, own_recipe))

    def _listed(self, verdict: Verdict, ids: Sequence[str] = ()) -> list[Change]:
        """For the songs with these ids, or else for the file."""
        path = verdict.file.path
        return [
            Change("update" if verdict.previous or path in self.listing.songs else "add", name)
            for name in ids or [path]
        ]

    def _ids(self, paths: Iterable[str]) -> list[str]:
        return [song_id for path in paths for song_id in self._catalogue.ids_of(path)]

    def _failure_step(self, failure: Failure) -> Step:
        self._failures[failure.source.path] = failure
        return Step(failures={failure.source.path: failure})

    def _clear_failure(self, path: str, step: Step) -> None:
        if path in self._catalogue.settings.failures:
            self._failures.pop(path, None)
            step.failures[path] = None

    def _removal_step(self) -> Step:
        listing, step = self.listing, Step()
        # A song goes if its file now holds something else. If only the options are new, it stays.
        broken = {
            path: origin
            for path, failure in self._failures.items()
            if path in listing.files
            and (origin := listing.songs.get(path))
            and origin.is_local
            and origin.source
            if origin.source.fingerprint != failure.source.fingerprint
        }
        for path in chain(*self._comparison.moves.items()):
            broken.pop(path, None)
        self.held = self._held_losses(
            [path for path, origin in broken.items() if origin.state == State.TRACKED]
        )
        lost = {} if self.held else dict(sorted((self._gone | broken).items()))
        edited = (
            song
            for path, origin in lost.items()
            if origin.is_edited
            for song in self._catalogue.songs_of(path)
        )
        spared = {stored.song.id: stored for stored in edited if self._is_spared(stored.origin)}
        step.removed = [song_id for song_id in self._ids(lost) if song_id not in spared]
        step.changes = [Change("remove", path) for path in step.removed]
        step.changes += [Change("forget", folder) for folder in sorted(self._abandoned)]
        step.folders = dict.fromkeys(self._abandoned)
        step.songs = [
            StoredSong(song, origin._replace(state=State.ORPHANED))
            for song, origin in spared.values()
            if origin.state == State.TRACKED
        ]
        cause = "its file is lost, but its {} were edited, so the song is kept: {} takes it out"
        step.complaints = self._unsettled_errors(lost) + [
            InputError(
                song.id,
                cause.format(*(("chords", "--remove") if origin.edited_chords else ("fields", "--prune"))),
            )
            for song, origin in step.songs
        ]
        for path in self._failures.keys() - listing.files.keys():
            if innermost(self._abandoned, path) or (not self.held and listing.covers(path)):
                step.failures[path] = None
        return step

    def _is_spared(self, origin: Origin) -> bool:
        """Whether a song outlives its file, which may only have moved or be away."""
        return not self._request.force and (origin.edited_chords if self._request.prune else origin.is_edited)

    def _held_losses(self, broken: list[str]) -> list[HeldLoss]:
        gone = [path for path, origin in self._gone.items() if origin.state == State.TRACKED]
        return [] if self._request.prune else self._losses.held(gone, broken, self._abandoned)

    def _unsettled_errors(self, pruned: Iterable[str]) -> list[InputError]:
        """What could not be listed, unless that is reported as a loss or is being pruned."""
        errors = self.listing.errors
        settled = {path for loss in self.held for path in loss.paths} | self._abandoned
        settled |= {innermost(errors, path) or "" for path in pruned}
        return [error for path, error in errors.items() if path not in settled]

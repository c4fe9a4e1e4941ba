"""Finds and loads the Chordino plugin. The only user of `vamp`."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from glob import escape, glob
from typing import Any

from chordtool.errors import ChordtoolError

CHORDINO = "nnls-chroma:chordino"

_HOW_TO_GET_IT = (
    "Install the Vamp Plugin Pack (https://www.vamp-plugins.org/pack.html), set VAMP_PATH to the folder "
    "that holds nnls-chroma, or use --engine=native, which needs no plugin"
)
_process_state = threading.RLock()


def plugin_folders() -> list[str]:
    """Where the plugin is sought. As in every Vamp host, VAMP_PATH replaces the usual folders."""
    if os.environ.get("VAMP_PATH"):
        return [folder for folder in os.environ["VAMP_PATH"].split(os.pathsep) if folder]
    usual = ["~/vamp", "~/.vamp", "/usr/local/lib/vamp", "/usr/lib/vamp"]
    if sys.platform == "darwin":
        usual = ["~/Library/Audio/Plug-Ins/Vamp", "/Library/Audio/Plug-Ins/Vamp"]
    return [os.path.join(sys.prefix, "vamp"), *map(os.path.expanduser, usual)]


@contextmanager
def silenced() -> Iterator[None]:
    """The host and the plugin write warnings straight to file descriptor 2."""
    with _process_state, open(os.devnull, "wb") as sink:
        standard_error = os.dup(2)
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


@contextmanager
def _vamp_path(value: str) -> Iterator[None]:
    with silenced():
        before = os.environ.get("VAMP_PATH")
        os.environ["VAMP_PATH"] = value
        try:
            yield
        finally:
            if before is None:
                del os.environ["VAMP_PATH"]
            else:
                os.environ["VAMP_PATH"] = before


@cache
def _library() -> str | None:
    """The file that Chordino loads from. The host remembers it for the rest of the process."""
    with _vamp_path(os.pathsep.join(plugin_folders())):
        from vamp import vampyhost

        return vampyhost.get_library_for(CHORDINO) or None


def plugin_status() -> dict[str, Any]:
    """For `info`: whether Chordino loads, from which file, and where it is sought."""
    return {"found": _library() is not None, "path": _library(), "searched": plugin_folders()}


def resolve_engine(engine: str) -> str:
    """The engine that will run: `auto` is Chordino if that loads."""
    if engine == "native" or (engine == "auto" and _library() is None):
        return "native"
    if _library() is None:
        raise ChordtoolError(f"{_why_missing()}. {_HOW_TO_GET_IT}")
    return "chordino"


def _why_missing() -> str:
    folders = plugin_folders()
    files = [
        file
        for folder in folders
        for suffix in ("so", "dylib")
        for file in glob(os.path.join(escape(folder), f"nnls-chroma.{suffix}"))
    ]
    sought = ", ".join(folders)
    if files:
        return (
            f"the Chordino plugin {files[0]} does not load: it may be damaged, "
            f"or built for another system (sought in {sought})"
        )
    return f"the Chordino plugin (nnls-chroma) is not in {sought}"


class Plugin:
    """One run of a plugin from Chordino's library over frames of a mono signal."""

    def __init__(self, key: str, rate: int, frame: int, hop: int) -> None:
        resolve_engine("chordino")
        from vamp import vampyhost

        self._time_of = lambda index: vampyhost.frame_to_realtime(index * hop, rate)
        self.frames = 0
        # The plugin takes its vocabulary from any chord.dict on the path, so it is shown no path.
        with _vamp_path(os.devnull):
            self._plugin = vampyhost.load_plugin(key, rate, vampyhost.ADAPT_INPUT_DOMAIN)
            self._plugin.initialise(1, hop, frame)

    def feed(self, frames: Any) -> None:
        with silenced():
            for frame in frames:
                self._plugin.process_block(frame[None], self._time_of(self.frames))
                self.frames += 1

    def finish(self, output: str) -> list[dict[str, Any]]:
        """The features of one output. The plugin's memory is freed."""
        with silenced():
            index = self._plugin.get_output(output)["output_index"]
            features = self._plugin.get_remaining_features().get(index, [])
            self._plugin.unload()
        return features

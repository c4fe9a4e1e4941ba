"""How a client finds a daemon for its store, and knows that an answer is about the file that it sees."""

import os
import stat
import zlib

from chordtool import __version__
from chordtool.store.stamp import Stamp


def _ranking_checksum() -> int:
    """Of the files that decide an answer. A checkout can change under a daemon and keep its version."""
    package, checksum = os.path.dirname(os.path.dirname(__file__)), 0
    for part in ("harmony", "align", "search"):
        for folder, _, names in sorted(os.walk(os.path.join(package, part))):
            for name in sorted(names):
                if name.endswith((".py", ".npz", ".json", ".txt")):
                    with open(os.path.join(folder, name), "rb") as file:
                        checksum = zlib.crc32(file.read(), checksum)
    return checksum


_PROGRAM = f"{__version__}+{_ranking_checksum():08x}"


def socket_folder() -> str:
    """Depends on no environment variable, so that a shell, cron and systemd agree on it."""
    return f"/tmp/chordtool-{os.geteuid()}"


def is_private(folder: str) -> bool:
    status = os.lstat(folder)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and not status.st_mode & 0o077


def short_name(text: str) -> str:
    """A socket's path holds about 100 bytes. Two stores with one name are told apart by `version_tag`."""
    encoded = os.fsencode(text)
    return f"{zlib.crc32(encoded):08x}{zlib.adler32(encoded):08x}"


def store_names(store: str) -> tuple[str, str]:
    """For the file itself, and for its path as given, which a link may later lead elsewhere."""
    return short_name(os.path.realpath(store)), short_name(os.path.abspath(store))


def sockets_for(store: str) -> list[str]:
    """Where daemons have said that they serve this store. Some may be dead."""
    folder, names = socket_folder(), store_names(store)
    try:
        entries = os.listdir(folder) if is_private(folder) else []
    except OSError:
        return []
    return [os.path.join(folder, entry) for entry in sorted(entries) if entry.startswith(names)]


def version_tag(stamp: Stamp) -> str:
    """The ETag of an answer: which chordtool gave it, from which version of which file."""
    return f'"{_PROGRAM}/{"-".join(map(str, stamp))}"'


def anchored(path: str) -> str:
    """Means the same after a change of folder. Links and `..` are left for the system to follow."""
    return path if os.path.isabs(path) else os.path.join(os.getcwd(), path)

"""What can be told of a store without opening it as HDF5, which is slow to import."""

import os

Stamp = tuple[int, ...]

SIGNATURE = b"\x89HDF\r\n\x1a\n"


def store_stamp(file: str | int) -> Stamp:
    """Differs for every version of the store at this path or descriptor."""
    status = os.stat(file)
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def is_store(path: str) -> bool:
    """Whether this is a file that begins as a store does."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE

"""Saves a figure under the name that the user gave, over nothing but an earlier one."""

import os
import warnings
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from chordtool.errors import ChordtoolError, OptionError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAKER = "chordtool figure"
_MAKER_KEYS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
_LARGEST_PICTURE = 2**26


def check_picture(path: str) -> None:
    if os.path.splitext(path)[1].lower() not in _MAKER_KEYS:
        raise OptionError(f"plot takes a file whose name ends in {', '.join(_MAKER_KEYS)}")
    size = os.path.getsize(path) if os.path.exists(path) else 0
    if size and (size > _LARGEST_PICTURE or _MAKER.encode() not in Path(path).read_bytes()):
        raise ChordtoolError(
            f"{path}: exists, and chordtool did not draw it: delete it or choose another name"
        )


def save_picture(figure: "Figure", path: str) -> None:
    suffix, picture = os.path.splitext(path)[1].lower(), BytesIO()
    with warnings.catch_warnings(action="ignore"):  # about letters that the font lacks
        figure.savefig(picture, format=suffix[1:], dpi=110, metadata={_MAKER_KEYS[suffix]: _MAKER})
    Path(path).write_bytes(picture.getvalue())

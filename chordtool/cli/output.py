"""JSON Lines and complaints, written so that users' text stays text."""

import json
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

# Controls, line separators and direction overrides. Surrogates that stand for a name's bytes may
# pass into a pipe, where the name must stay usable, but not onto a terminal.
_CONTROLS = "\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
_UNSAFE_IN_PIPE = re.compile(f"[{_CONTROLS}\ud800-\udc7f\udd00-\udfff]")
_UNSAFE = re.compile(f"[{_CONTROLS}\ud800-\udfff]")


def printable(text: str, *, pipe: bool = False) -> str:
    unsafe = _UNSAFE_IN_PIPE if pipe else _UNSAFE
    return unsafe.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def complain(message: str) -> None:
    with suppress(OSError):  # That nobody reads standard error is no reason to stop the job.
        print(f"chordtool: {printable(message)}", file=sys.stderr)


def write_json(record: Mapping[str, Any]) -> None:
    text = json.dumps(record, ensure_ascii=False)
    print(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text))

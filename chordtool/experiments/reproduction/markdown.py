"""The pieces of the report."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

REPORT_COLUMNS = ("P", "95% interval", "ADR", "length alone", "partial P")


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], digits: int = 4) -> str:
    lines = [header, ["---"] * len(header), *([cell(value, digits) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cell(value: Any, digits: int = 4) -> str:
    return "–" if value is None else f"{value:z.{digits}f}" if isinstance(value, float) else str(value)


def report_cells(report: Mapping[str, Any]) -> list[Any]:
    """Under `REPORT_COLUMNS`."""
    interval = f"{cell(report['p_low'], 2)} to {cell(report['p_high'], 2)}"
    return [report["p"], interval, report["adr"], report["p_length_only"], report["p_partial"]]


def describe(scoring: Mapping[str, Any]) -> str:
    distance = {"tps": "TPS", "harte": "Harte"}[scoring["distance"]]
    numbers = "({multiplier}, {subtractor}), gaps {gap_open}/{gap_extend}".format_map(scoring)
    return f"{distance} {numbers}{', normalised' if scoring['normalize'] == 'self' else ''}"


def literal(text: str) -> str:
    """Text that holds a file's name, on one line and with no markup."""
    return re.sub(r"[\\`*_\[\]<>&|~]", r"\\\g<0>", " ".join(text.split()))

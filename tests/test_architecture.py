import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from chordtool.cli.main import COMMANDS

PACKAGE = Path(__file__).parent.parent / "chordtool"
# A module may import from its own package and from the layers before its own.
LAYERS = [
    {"errors", "limits"},
    {"song", "ragged", "threads", "heartbeat", "progress"},
    {"jit", "paths"},
    {"harmony", "collection"},
    {"formats", "align"},
    {"extract"},
    {"store", "workers"},
    {"inputs"},
    {"indexing", "search"},
    {"experiments"},
    {"daemon"},
    {"library"},
    {"api"},
    {"cli"},
    {"__init__", "__main__"},
]
LAYER_OF = {name: depth for depth, names in enumerate(LAYERS) for name in names}
ONLY_USERS = {
    "h5py": "store",
    "vamp": "extract",
    "vampyhost": "extract",
    "av": "extract",
    "aiohttp": "daemon",
}


def modules():
    for path in sorted(PACKAGE.rglob("*.py")):
        yield path, path.relative_to(PACKAGE).with_suffix("").parts[0], ast.parse(path.read_bytes())


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


def test_imports_point_one_way():
    wrong = [
        f"{path} imports {'.'.join(name)}"
        for path, home, tree in modules()
        for name in imports(tree)
        if ONLY_USERS.get(name[0], home) != home
        or (
            name[0] == "chordtool"
            and name[1] not in (home, "__version__")
            and LAYER_OF[name[1]] >= LAYER_OF[home]
        )
    ]
    assert wrong == []


def test_the_command_line_does_no_job_itself():
    behind_the_api = {"inputs", "workers", "store", "indexing", "extract", "experiments", "daemon", "library"}
    used = {
        name[1]
        for _, home, tree in modules()
        if home == "cli"
        for name in imports(tree)
        if name[0] == "chordtool"
    }
    assert "api" in used and not used & behind_the_api


def test_no_two_public_classes_share_a_name():
    classes = [node for _, _, tree in modules() for node in tree.body if isinstance(node, ast.ClassDef)]
    names = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_command_line_prints_or_exits():
    wrong = [
        f"{path}:{node.lineno}"
        for path, home, tree in modules()
        for node in ast.walk(tree)
        if home != "cli" and isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "sys.exit")
    ]
    assert wrong == []


@pytest.mark.parametrize("argument", ["--help", "--no-such-option"])
@pytest.mark.parametrize("command", [None, *COMMANDS])
def test_help_and_usage_errors_import_nothing_heavy(command, argument):
    argv = [sys.executable, "-X", "importtime", "-m", "chordtool", *filter(None, [command, argument])]
    done = subprocess.run(argv, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == (0 if argument == "--help" else 2)
    assert "docopt" in imported
    assert not imported & {"numpy", "numba", "h5py", "av", "scipy", "aiohttp", "matplotlib"}

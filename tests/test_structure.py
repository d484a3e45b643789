"""Imports run one way and in no circle, only the command line prints, and every option is used."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import ROOT, textvec

from textvec_cli.cli.commands import COMMANDS
from textvec_cli.cli.main import root
from textvec_cli.options.declare import names_of
from textvec_cli.options.vectorizing import TOKENIZER_NAMES, ColumnRules
from textvec_cli.text.tokenizers import PATTERN, TOKENIZERS

PACKAGE = ROOT / "textvec_cli"
BASE = {"errors", "system", "options", "text", "model"}
BELOW_PIPELINE = BASE | {"corpus", "storage", "counting", "execution"}
MAY_IMPORT = {
    "errors": set(),
    "system": set(),
    "options": {"errors"},
    "execution": {"errors", "system", "__init__"},
    "text": {"errors", "options"},
    **dict.fromkeys(["model", "counting", "corpus", "analysis"], BASE),
    "storage": BASE | {"corpus", "execution"},
    "pipeline": BELOW_PIPELINE,
    "checks": BELOW_PIPELINE | {"pipeline"},
    "tasks": BELOW_PIPELINE | {"pipeline", "analysis", "checks"},
    "api": BELOW_PIPELINE | {"pipeline", "tasks", "checks"},
    "sklearn": BASE | {"counting"},
    "cli": BELOW_PIPELINE | {"pipeline", "analysis", "checks", "tasks", "__init__"},
    "__init__": {"errors", "api"},
    "__main__": {"cli"},
}


def module_name(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


FILES = {module_name(file): file for file in PACKAGE.rglob("*.py")}


def imports_in(source, package):
    """Every module that the source imports: late, relative and for type checking too."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            found |= {f"{base}.{alias.name}" if f"{base}.{alias.name}" in FILES else base for alias in node.names}
    return found


@cache
def imports_of(module):
    return imports_in(FILES[module].read_text("utf-8"), module_name(FILES[module].with_name("__init__.py")))


def layer_of(module):
    return [*module.split("."), "__init__"][1]


def test_relative_imports_are_seen():
    found = imports_in("def late():\n from ..cli import main\nfrom .rows import Rows", "textvec_cli.model")
    assert found == {"textvec_cli.cli.main", "textvec_cli.model.rows"}


def test_every_layer_is_listed():
    assert set(map(layer_of, FILES)) == set(MAY_IMPORT)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    modules = [name for name in FILES if layer_of(name) == layer]
    imported = set().union(*map(imports_of, modules))
    assert {layer_of(name) for name in imported if name in FILES} - {layer} <= MAY_IMPORT[layer]
    nodes = [node for name in modules for node in ast.walk(ast.parse(FILES[name].read_text("utf-8")))]
    calls = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    if layer != "cli":
        assert not {"click", "rich"} & {name.split(".")[0] for name in imported}
        assert "print" not in calls
    if layer in ("model", "analysis", "counting"):
        assert "open" not in calls


def test_no_imports_run_in_a_circle():
    # The package itself only has the version, and hands the public names on when they are asked for.
    graph = {name: imports_of(name) & FILES.keys() - {"textvec_cli"} for name in FILES}
    assert set(TopologicalSorter(graph).static_order()) == FILES.keys()


@cache
def attributes_named():
    return {name for file in FILES.values() for name in re.findall(r"\.(?<=\w\.)(\w+)", file.read_text("utf-8"))}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_read_somewhere(command):
    declared = root.get_command(None, command).declared.keys() - set(names_of(ColumnRules))  # those are read in turn
    assert declared - attributes_named() == set()


def test_every_tokenizer_is_offered():
    assert [*TOKENIZER_NAMES, PATTERN] == list(TOKENIZERS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_short_help_fits_a_screen(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    short, whole = textvec(command, "-h").out, textvec(command, "--help").out
    assert short.count("\n") <= 24
    assert "--no-config" in whole
    assert "Examples:" in short

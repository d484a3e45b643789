"""Imports run one way, and only the command line prints."""

import ast

import pytest
from support import ROOT

PACKAGE = ROOT / "textvec_cli"
BASE = {"errors", "text", "model"}
BELOW_PIPELINE = BASE | {"corpus", "storage", "counting"}
MAY_IMPORT = {
    "errors": set(),
    "text": {"errors"},
    "model": BASE,
    **dict.fromkeys(["counting", "corpus", "storage", "analysis"], BASE),
    "pipeline": BELOW_PIPELINE,
    "api": BELOW_PIPELINE | {"pipeline"},
    "cli": BELOW_PIPELINE | {"pipeline", "analysis"},
    "__init__": {"errors", "api"},
    "__main__": {"cli"},
}


def nodes_of(layer):
    files = [PACKAGE / f"{layer}.py"] if (PACKAGE / f"{layer}.py").exists() else (PACKAGE / layer).rglob("*.py")
    return [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]


def test_every_layer_is_listed():
    assert {path.stem for path in PACKAGE.iterdir()} - {"py", "__pycache__"} == set(MAY_IMPORT)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    nodes = nodes_of(layer)
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    ]
    layers = {module.split(".")[1] for module in modules if module.startswith("textvec_cli.")}
    assert layers - {layer} <= MAY_IMPORT[layer]
    calls = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    if layer != "cli":
        assert not {"click", "rich"} & {module.split(".")[0] for module in modules}
        assert "print" not in calls
    if layer in ("model", "analysis", "counting"):
        assert "open" not in calls

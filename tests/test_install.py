"""As a user installs it: outside the checkout, in a clean environment, with no extras."""

import shlex
import shutil
import subprocess
import sys

import pyarrow
import pytest
from pyarrow import parquet
from support import REVIEWS, ROOT, Saved, refusal, textvec, vectorized, write


def run(*command, status=0):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def as_a_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def as_a_git_url(folder):
    shutil.copytree(ROOT / "textvec_cli", folder / "textvec_cli")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "A copy"]):
        run(*git, *arguments)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("packaged", [as_a_wheel, as_a_git_url])
def test_a_clean_install(packaged, tmp_path):
    if packaged is as_a_git_url and not shutil.which("git"):
        pytest.skip("git is not installed")
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        "venv/bin/python",
        "install",
        "--no-compile",
        packaged(tmp_path / "package"),
    )
    options = [REVIEWS, "--min-df", 5, "--stop-words", "english"]
    run("venv/bin/textvec", "vectorize", *options)
    assert Saved("reviews.npz").dense == vectorized(*options).dense
    for extra, arguments in {
        "plot": ["zipf", REVIEWS, "--plot", "zipf.png"],
        "lemmas": ["vocab", REVIEWS, "--lemmatize", "en"],
        "evaluate": ["evaluate", "reviews.npz"],
        "parquet": ["vocab", write("a.parquet", "PAR1")],
        "dask": ["vocab", REVIEWS, "--scheduler", "127.0.0.1:0"],
    }.items():
        assert f"pip install '.[{extra}]'" in run("venv/bin/textvec", *arguments, status=2).stderr
    if packaged is as_a_wheel:
        parquet.write_table(pyarrow.table({"text": ["some words"]}), "a.parquet")
        hint = run("venv/bin/textvec", "vocab", "a.parquet", status=2).stderr.split("`")[1]
        run(sys.executable, "-m", *shlex.split(hint))
        assert '"terms": ["some","words"]' in run("venv/bin/textvec", "vocab", "a.parquet").stdout


@pytest.mark.parametrize(
    ("marker", "content", "command"),
    [
        ("pipx_metadata.json", "{}", "pipx inject tool scikit-learn"),
        ("pyvenv.cfg", "home = x\nuv = 1", "uv pip install"),
    ],
)
def test_an_extra_is_added_by_the_tool_that_installed_textvec(marker, content, command, monkeypatch):
    textvec("vectorize", REVIEWS)
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.setattr(sys, "prefix", str(write(f"tool/{marker}", content).parent))
    assert f"`{command}" in refusal("evaluate", "reviews.npz")

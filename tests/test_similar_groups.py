"""Centroids and trees beside SciPy's, and the figures that show names."""

from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist
from support import Saved, jsonl, refusal, sample_texts, textvec, write

SHELVES = np.array(["lone", None, *"xyzxy" * 4])
SCIPY_METRICS = {"cosine": "cosine", "euclidean": "euclidean", "delta": "cityblock"}
each_metric = pytest.mark.parametrize("metric", SCIPY_METRICS)


@pytest.fixture
def saved():
    records = ({"id": row, "text": sample_texts()[4 * row], "shelf": shelf} for row, shelf in enumerate(SHELVES))
    textvec("vectorize", write("c.jsonl", jsonl(records)), "--field", "shelf")
    return Saved("c.npz")


def points_of(saved, metric):
    counts = saved.matrix.toarray().astype(float)
    if metric != "delta":
        return counts
    shares = counts / saved.members["lengths"][:, None]
    return (shares - shares.mean(0)) / shares.std(0, ddof=1) / shares.shape[1]


@each_metric
@pytest.mark.parametrize(("flag", "row"), [("--doc", 0), ("--doc", 1), ("--doc", 2), ("--text", 2)])
def test_centroids_leave_the_document_out(saved, metric, flag, row):
    query = row if flag == "--doc" else sample_texts()[4 * row]
    report = textvec("similar", "c.npz", flag, query, "--by", "shelf", "--metric", metric, "--json").json
    points, shelves = points_of(saved, metric), SHELVES.copy()
    if flag == "--doc":
        shelves[row] = None
    names = sorted(set(shelves) - {None})
    [distances] = cdist(points[[row]], [points[shelves == name].mean(0) for name in names], SCIPY_METRICS[metric])
    expected = [
        {"name": name, "documents": (shelves == name).sum(), "score": 1 - distance if metric == "cosine" else distance}
        for distance, name in sorted(zip(distances, names, strict=True))
    ]
    assert report["neighbours"] == list(map(pytest.approx, expected))
    assert report["without_value"] == 1


def chunked(*books):
    records = ({"id": name, "label": author, "text": text} for name, author, text in books)
    textvec("vectorize", write("c.jsonl", jsonl(records)), "--chunk", 3)


def nearest_to(document, *options):
    return textvec("similar", "c.npz", "--doc", document, *options, "--json").json["neighbours"]


@pytest.mark.parametrize("chunk", ["a#1", "a#2", "a#3"])
@pytest.mark.parametrize("other_id", ["b", "a", "a#1"])
def test_a_chunk_is_not_attributed_by_the_rest_of_its_own_book(chunk, other_id):
    chunked(("a", "x", "ahab ahab sea " * 3), (other_id, "x", "tea tea tea"), ("c", "y", "sea sea sea " * 2))
    assert nearest_to(chunk, "--by", "label") == [
        {"name": "y", "documents": 2, "score": pytest.approx(5**-0.5)},
        {"name": "x", "documents": 1, "score": 0},
    ]


def test_the_nearest_rows_to_a_chunk_may_be_of_its_own_book():
    chunked(("a", "x", "ahab ahab sea " * 2), ("c", "y", "sea sea sea"))
    assert [each["id"] for each in nearest_to("a#1")] == ["a#2", "c#1"]
    assert [each["name"] for each in nearest_to("a#1", "--by", "label")] == ["y"]


def test_one_book_has_no_groups_to_be_compared_with():
    chunked(("a", "x", "ahab ahab sea " * 2))
    assert "leave out --by" in refusal("similar", "c.npz", "--doc", "a#1", "--by", "id")


@each_metric
@pytest.mark.parametrize("by", [(), ("--by", "shelf")])
def test_the_tree_is_scipys(saved, metric, by):
    report = textvec("similar", "c.npz", "--plot", "tree.svg", "--metric", metric, *by, "--json").json
    points, names = points_of(saved, metric), ["lone", "x", "y", "z"] if by else saved.ids
    points = [points[np.equal(SHELVES, name)].mean(0) for name in names] if by else points
    assert [leaf["name"] for leaf in report["leaves"]] == names
    assert np.array(report["merges"]) == pytest.approx(linkage(pdist(points, SCIPY_METRICS[metric]), "average"))
    assert all(f"<!-- {name} -->" in Path("tree.svg").read_text() for name in names)


def test_a_question_and_a_tree_go_together(saved):
    shown = textvec("similar", "c.npz", "--doc", 3, "--by", "shelf", "--plot", "tree.png").out
    assert all(part in shown for part in ("Nearest to 3", "1 document with no shelf", "tree.png"))
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--doc 1 --by label", "no document has one"),
        ("--doc 1 --by colour", "shelf"),
        ("--pairs 0.9 --by shelf", "--by has no effect with --pairs"),
        ("--by shelf", "--plot FILE"),
        ("--plot tree.png --top 3", "--top has no effect"),
        ("--plot tree.gif", ".png, .svg or .pdf"),
        ("--plot nowhere/tree.png", "does not exist"),
    ],
)
def test_refusals(saved, arguments, message):
    assert message in refusal("similar", "c.npz", *arguments.split())


def test_figures_have_limits():
    words = " ".join(f"w{number}" for number in range(60))
    write("c.jsonl", jsonl({"text": words if row else "aa", "label": row, "odd": row % 2} for row in range(301)))
    textvec("vectorize", "c.jsonl")
    assert "at most 300 leaves" in refusal("similar", "c.npz", "--plot", "x.png")
    bars = ["--plot", "x.png", "-o", "x.txt", "--method", "chi2"]
    assert "at most 24 groups" in refusal("keywords", "c.npz", *bars)
    assert "--top 50" in refusal("keywords", "c.jsonl", "--by", "odd", "--top", 60, *bars)
    textvec("vectorize", write("one.jsonl", jsonl(["aa"])))
    assert "only one" in refusal("similar", "one.npz", "--plot", "x.png")
    assert not list(Path().glob("x.*"))


def named(*names):
    texts = ({"text": text, "label": name} for name in names for text in (f"aa {name}", ""))
    textvec("vectorize", write("c.jsonl", jsonl(texts)))


@pytest.mark.parametrize("command", ["keywords", "similar"])
@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_odd_names_are_drawn_the_same_each_time(command, suffix):
    named(r"$\nonsense{$ 5", "long" * 200, "two\nlines\x1b", "Толстой")
    for name in ("first", "second"):
        assert textvec(command, "c.npz", "--plot", f"{name}.{suffix}").err == ""
    assert Path(f"first.{suffix}").read_bytes() == Path(f"second.{suffix}").read_bytes()


@pytest.mark.parametrize("command", ["keywords", "similar"])
def test_a_missing_font_gets_one_warning_and_an_installed_one_is_used(command):
    import matplotlib

    named("plain", "ひらがな")
    with mock.patch("matplotlib.font_manager.findSystemFonts", list):
        [warning] = textvec(command, "c.npz", "--plot", "x.svg").err.splitlines()
    assert "No installed font has all the letters of" in warning
    named("plain", "の")  # which a font that comes with matplotlib has, though not the first
    fonts = [str(write("broken.ttf", "no font")), str(Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf"))]
    with mock.patch("matplotlib.font_manager.findSystemFonts", lambda: fonts):
        assert textvec(command, "c.npz", "--plot", "x.svg").err == ""
    assert "STIXGeneral" in Path("x.svg").read_text("utf-8")

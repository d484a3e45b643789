"""Each claim of docs/quanteda-and-tm.md, on the inaugural addresses that come with quanteda.

It needs R with quanteda, tm, tidytext and janeaustenr, and is skipped without `Rscript`.
"""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from support import table, textvec, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")]


@pytest.fixture(scope="module")
def made_by_r(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    done = subprocess.run(["Rscript", Path(__file__).with_name("against_r.R")], cwd=folder, capture_output=True)
    if b"there is no package" in done.stderr:
        pytest.skip(done.stderr.decode())
    assert done.returncode == 0, done.stderr
    return folder


def terms_that_differ(folder, name, options, corpus="letters"):
    write("phrases.txt", "united states\nstates of america\nfellow citizens\n")
    write("categories.csv", "category,word\nplace,united states\nplace,america*\nunit,states\nunit,union\n")
    write("pairs.txt", "was be\nis be\n")
    write("only.txt", "war\neconom*\n")
    textvec("vectorize", folder / f"{corpus}.csv", "--min-length", 1, *options.split(), "-o", "ours.tsv")
    ours = pd.read_csv("ours.tsv", sep="\t", keep_default_na=False)
    ours["id"] = ours["id"].str.replace("#", ".")
    both = ours.merge(pd.read_csv(folder / f"{name}.csv", keep_default_na=False), "outer", ["id", "term"]).fillna(0)
    return set(both["term"][(both["value_x"] - both["value_y"]).abs() > 1e-9])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("counts", ""),
        ("subset", "--where Year>=1900"),
        ("groups", "--group-by Party"),
        ("chunks", "--chunk 500"),
        ("selected", "--only only.txt"),
        ("replaced", "--replace pairs.txt"),
        ("pairs", "--ngram-range 1 2"),
        ("padded", "--ngram-range 1 2 --drop the,of --ngram-breaks"),
        ("unnested", "--dictionary categories.csv"),
        ("trimmed", "--min-df 5 --min-tf 20"),
        ("shares", "--norm l1"),
        ("tfidf", "--weight tfidf --idf plain --norm none"),
        ("tm-tfidf", "--weight relative --idf plain"),
        ("sparse-50", "--max-sparsity 0.5"),
    ],
)
def test_every_cell_is_equal(made_by_r, name, options):
    assert terms_that_differ(made_by_r, name, options) == set()


def test_the_tokenizers_differ_only_as_the_manual_says(made_by_r):
    assert terms_that_differ(made_by_r, "tm", "--tokenizer tm --min-length 3", "speeches") == set()
    differing = terms_that_differ(made_by_r, "punctuated", "--keep-apostrophes --keep-hyphens", "speeches")
    assert {"america’s", "4,000,000"} <= differing
    assert {term for term in differing if term.isalpha()} == set("usdc")  # from U.S. and D.C.


def test_the_other_differences_are_those_that_the_manual_names(made_by_r):
    assert terms_that_differ(made_by_r, "categories", "--dictionary categories.csv") == {"unit"}
    overlapping = {"united_states_of_america", "united_states", "of", "america"}
    assert terms_that_differ(made_by_r, "compounds", "--phrases phrases.txt") == overlapping
    halves = {"s", "t", "d", "m", "re", "ve", "ll", "didn", "doesn", "hadn", "shouldn", "wouldn"}
    assert terms_that_differ(made_by_r, "stopped", "--stop-words snowball") <= halves | {"will"}
    assert {"internat", "organiz", "add"} <= terms_that_differ(made_by_r, "stems", "--stem en")
    on_the_boundary = terms_that_differ(made_by_r, "sparse-90", "--max-sparsity 0.9")
    counts = pd.read_csv(made_by_r / "counts.csv", keep_default_na=False)
    assert set(counts["term"].value_counts()[list(on_the_boundary)]) == {counts["id"].nunique() / 10}


def test_stars_find_what_they_find_in_quanteda(made_by_r):
    ours = [len(table("kwic", word, made_by_r / "letters.csv")) for word in ("*tion", "the * of")]
    assert [ours] == pd.read_csv(made_by_r / "uses.csv").to_numpy().tolist()


def test_the_best_words_of_austens_novels_are_those_of_silge_and_robinson(made_by_r):
    options = ["--keep-apostrophes", "--min-length", 1, "--weight", "relative", "--idf", "plain"]
    textvec("vectorize", made_by_r / "austen", *options)
    best = {
        row["term"]: round(float(row["value"]), 5) for row in table("inspect", "austen.npz", "--doc", "*", "--top", 2)
    }
    assert (best["elinor"], best["marianne"], best["darcy"]) == (0.00931, 0.00735, 0.00547)

"""Every answer can leave as a table, which pandas and R read back whole."""

import json
import shutil
import subprocess
from math import log, log2
from pathlib import Path

import pandas as pd
import pytest
from support import COMMAND, REVIEWS, SAMPLES, Saved, jsonl, refusal, rows_of, table, textvec, tiny_limits, write

import textvec_cli

AWKWARD = ["a\tb", "two\nlines", "cr\r\nlf", 'say "hi"', '"open', "=1+1", "@a", "a,b;c", "back\\", "#1", "it's", "é"]


def read(path):
    return rows_of(Path(path).read_bytes().decode(), "," if path.endswith(".csv") else "\t")


def reviews():
    textvec("vectorize", REVIEWS, "-o", "all.npz")
    textvec("vectorize", REVIEWS, "--part", "0..50", "-o", "half.npz")


@pytest.mark.parametrize(
    ("command", "header", "key"),
    [
        (["kwic", "film", SAMPLES / "reviews.jsonl"], "id left match right label", "matches"),
        (["phrases", REVIEWS], "phrase count score", "phrases"),
        (["stopwords", REVIEWS, "--method", "mean-share"], "word tf df document_share score", "words"),
        (["zipf", REVIEWS, "--top", 30], "rank term count expected", "top"),
        (["inspect", "all.npz", "--top", 9], "column term df tf mean_share", "terms"),
        (["inspect", "all.npz", "--sweep"], "min_df columns stored_elements share_of_tokens", "sweep"),
        (["inspect", "all.npz", "--why", "Film", "--why", "zebra"], "word term column reason df tf", "all_why"),
        (["compare", "all.npz", "half.npz"], "term per_million_a per_million_b log_likelihood", "moved"),
        (["evaluate", "all.npz", "--folds", 2], "file accuracy spread macro_f1 columns", "scores"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_table_has_the_rows_of_the_json_in_full(command, header, key):
    reviews()
    printed, records = table(*command), textvec(*command, "--json").json[key]
    names = header.split()
    assert list(printed[0])[: len(names)] == names
    for row, record in zip(printed, records, strict=True):
        for name in names:
            value = record[name]
            assert row[name] == "" if value is None else type(value)(row[name]) == value
    assert textvec(*command, "-o", "x.tsv", "-q").out == ""
    assert textvec(*command, "-o", "x.CSV", "--json").json[key] == records
    assert read("x.tsv") == printed == rows_of(Path("x.CSV").read_text(), ",")


def test_keywords_have_their_counts_and_log_ratio():
    corpus = jsonl(
        [{"text": "purr purr nap", "label": "cat"}, {"text": "nap woof woof woof woof woof", "label": "dog"}]
    )
    rows = table("keywords", "-", "--method", "llr", stdin=corpus)
    assert list(rows[0])[:6] == ["group", "term", "score", "count", "count_in_rest", "log_ratio"]
    assert [(row["group"], row["term"], row["count"], row["count_in_rest"]) for row in rows] == [
        ("cat", "purr", "2", "0"),
        ("cat", "nap", "1", "1"),
        ("dog", "woof", "5", "0"),
    ]
    expected = [log2((2 / 3) / (0.5 / 6)), 1, log2((5 / 6) / (0.5 / 3))]
    assert [float(row["log_ratio"]) for row in rows] == pytest.approx(expected)


def awkward_tables():
    """Writes tables whose ids, labels, fields and terms are awkward. Returns each one's number of rows."""
    records = [{"id": each, "label": each, "note": each, "text": f"{each} word {each}"} for each in AWKWARD]
    write("c.jsonl", jsonl(records))
    options = ["c.jsonl", "--tokenizer", "char", "--field", "note"]
    textvec("vectorize", *options, "-o", "m.npz")
    stored, width = Saved("m.npz").matrix.nnz, len(Saved("m.npz").terms)
    textvec("vectorize", *options, "-o", "long.tsv")
    textvec("vectorize", *options, "-o", "market.mtx")
    sizes = {"long.tsv": stored, "market.rows.csv": len(AWKWARD)}
    for name, command, rows in [
        ("uses", ["kwic", "word", "c.jsonl", "--field", "note"], len(AWKWARD)),
        ("terms", ["inspect", "m.npz"], width),
        ("rows", ["inspect", "m.npz", "--doc", "*"], stored),
        ("near", ["similar", "m.npz", "--doc", "*", "--top", 2], 2 * len(AWKWARD)),
        ("keys", ["keywords", "m.npz", "--method", "llr", "--top", 1], len(AWKWARD)),
    ]:
        for suffix in (".tsv", ".csv"):
            textvec(*command, "-o", name + suffix)
            sizes[name + suffix] = rows
    return sizes


def test_pandas_reads_awkward_text_back():
    cells = [f"'{each}" if each[0] in "=@" else each for each in AWKWARD]
    for name, rows in awkward_tables().items():
        frame = pd.read_csv(name, sep="," if name.endswith(".csv") else "\t", dtype=str, keep_default_na=False)
        assert len(frame) == rows, name
        for column in {"id", "query", "label", "note", "group"}.intersection(frame):
            assert set(frame[column]) <= set(cells), name
    assert [row["id"] for row in read("uses.tsv")] == cells


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_reads_awkward_text_back():
    sizes = awkward_tables()
    script = 'for (f in commandArgs(TRUE)) cat(nrow((if (grepl("csv$", f)) read.csv else read.delim)(f)), "")'
    done = subprocess.run(["Rscript", "-e", script, *sizes], capture_output=True, text=True, check=True)
    assert list(map(int, done.stdout.split())) == list(sizes.values())


def test_a_use_is_one_line_with_its_fields():
    corpus = jsonl([{"id": "a", "text": "One\n\n  cat\tsat", "Year": 2020, "left": "no"}, {"id": "b", "text": "cat"}])
    printed = textvec("kwic", "cat", "-", "--field", "Year", "--field", "left", "--field", "id", "--tsv", stdin=corpus)
    assert printed.out.splitlines() == [
        "id\tleft\tmatch\tright\tlabel\tYear\tfield_left",
        "a\tOne \tcat\t sat\t\t2020\tno",
        "b\t\tcat\t\t\t\t",
    ]


def test_a_misspelt_field_is_an_error_though_the_run_could_end_early():
    write("c.jsonl", jsonl([*["a cat"] * 40, {"text": "a cat", "year": 2020}]))
    with tiny_limits():
        for option in ("--field", "--label-field"):
            result = textvec("kwic", "cat", "c.jsonl", option, "yaer", "--top", 1, "--tsv", status=2)
            assert (result.out, "no record has the field yaer" in result.err) == ("", True)
        lines = textvec("kwic", "cat", "c.jsonl", "--field", "year", "--width", 0).out.splitlines()
    assert lines[-2:] == ["cat  c.jsonl:40", "cat  c.jsonl:41  2020"]


def test_workers_and_chunks_change_no_table():
    command = ["kwic", "the,*ing", REVIEWS, "--chunk", 5, "--id-pattern", r"(?P<n>\d+)", "--field", "n"]
    whole = table(*command)
    assert (whole[0]["label"], whole[0]["n"], whole[0]["id"].partition("#")[0]) == ("neg", "02", "neg/02.txt")
    with tiny_limits(512):
        assert table(*command, "-j", 2) == whole
        assert table(*command, "-j", -1, "--top", 70) == whole[:70]


@pytest.mark.slow
def test_a_table_streams_before_its_input_ends():
    endless = """yes '{"text": "the cat sat on the mat"}'"""
    done = subprocess.run(
        f"{endless} | {COMMAND} kwic the - --tsv | head -n 2", shell=True, capture_output=True, timeout=60
    )
    assert (done.stdout.splitlines()[1], done.stderr) == (b"stdin:1\t\tthe\t cat sat on the mat\t", b"")


def test_an_empty_table_has_its_header_and_a_failed_run_has_none():
    assert textvec("kwic", "zebra", REVIEWS, "--tsv").out == "id\tleft\tmatch\tright\tlabel\n"
    assert textvec("kwic", "zebra", "missing", "--tsv", status=2).out == ""
    write("x.tsv", "old")
    with tiny_limits():
        textvec("kwic", "cat", "-", "-o", "x.tsv", stdin=jsonl(["a cat"] * 50) + b"{broken\n", status=2)
    assert Path("x.tsv").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kwic cat c.csv -o c.csv", "is an input"),
        ("kwic cat c.csv -o uses.txt", "Give uses.tsv or uses.csv"),
        ("kwic cat c.csv --tsv --json", "--tsv has no effect with --json"),
        ("kwic cat c.csv --json -o -", "both write to standard output"),
        ("keywords c.csv --tsv -o -", "both write to standard output"),
        ("zipf c.csv --tsv -o x.tsv", "--tsv has no effect with --output"),
        ("inspect c.npz --tsv --sweep --top 3", "one listing"),
        ("similar c.npz --queries c.csv -o c.csv", "is an input"),
        ("similar c.npz --plot x.png --tsv", "--doc '*'"),
        ("keywords c.csv --by date", "For --by, the fields are"),
        ("keywords c.csv --by date:week", "the periods are year, month and day"),
        ("vocab c.csv --drop c.csv", "use --stop-words c.csv"),
        ("compare c.npz c.npz -o nowhere/x.tsv", "does not exist"),
    ],
)
def test_what_cannot_be_delivered_is_refused(arguments, message):
    textvec("vectorize", write("c.csv", "text,label\na cat,x\na dog,y\n"))
    assert message in refusal(*arguments.split())


def test_a_failed_check_still_fails_with_a_table():
    reviews()
    result = textvec("compare", "all.npz", "half.npz", "--max-overlap", 0, "--tsv", status=1)
    assert (len(rows_of(result.out)), "failed: --max-overlap 0" in result.err) == (10, True)


@pytest.mark.parametrize("suffix", [".tsv", ".csv"])
@pytest.mark.parametrize(
    ("command", "option"),
    [(["keywords", "--method", "llr", "--top", 4], "--only"), (["stopwords", "--top", 4], "--stop-words")],
)
def test_a_table_of_words_serves_as_a_list(command, option, suffix):
    texts = {"x": 'true true =sum =sum "so" "so" a* a* ab nap', "y": "007 007 nap cat"}
    corpus = [write("c.jsonl", jsonl({"text": text, "label": name} for name, text in texts.items()))]
    corpus += ["--tokenizer", "whitespace"]
    for name in ("list.txt", f"table{suffix}"):
        textvec(*command, *corpus, "-o", name)
    from_list, from_table = (textvec("vocab", *corpus, option, name).json for name in ("list.txt", f"table{suffix}"))
    assert from_table["terms"] == from_list["terms"] != textvec("vocab", *corpus).json["terms"]


def test_a_table_of_phrases_serves_as_a_list():
    for name in ("list.txt", "table.csv"):
        textvec("phrases", REVIEWS, "--method", "log-likelihood", "-o", name)
    from_list, from_table = (textvec("vocab", REVIEWS, "--phrases", name).json for name in ("list.txt", "table.csv"))
    assert from_table == from_list
    assert [row["word"] for row in table("stopwords", "--list", "de")] == textvec(
        "stopwords", "--list", "german"
    ).out.split()


FIELDS = {"year": 2020, "stars": -4.5, "day": "2020-03-01", "zip": "007", "value": "=1", "seen": True}


def test_a_matrix_carries_its_fields_into_every_table():
    write("c.jsonl", jsonl([{"id": 12, "label": -1, "text": "2020 007 true", **FIELDS}]))
    options = [each for name in FIELDS for each in ("--field", name)]
    textvec("vectorize", "c.jsonl", *options, "-o", "m.npz")
    for name in ("dense.csv", "long.tsv", "market.mtx"):
        textvec("vectorize", "c.jsonl", *options, "-o", name)
        direct = Path(name).read_bytes()
        textvec("vectorize", "m.npz", "-o", name)
        assert Path(name).read_bytes() == direct
    names, values = "id,label,year,stars,day,zip,value,seen", "12,-1,2020,-4.5,2020-03-01,'007,'=1,true"
    assert Path("market.rows.csv").read_text().splitlines() == [names, values]
    assert Path("dense.csv").read_text("utf-8-sig").splitlines() == [
        ",".join(f"[{name}]" for name in names.split(",")) + ",'007,2020,'true",
        f"{values},1,1,1",
    ]
    assert Path("long.tsv").read_text().splitlines()[:2] == [
        "id\tterm\tvalue\tyear\tstars\tday\tzip\tfield_value\tseen",
        "12\t007\t1\t2020\t-4.5\t2020-03-01\t007\t'=1\ttrue",
    ]


def test_the_best_terms_of_each_row_by_tidytexts_tf_idf():
    write("c.jsonl", jsonl(["the cat cat sat a", "the dog sat", "the the", "the owl ant"]))
    textvec("vectorize", "c.jsonl", "--weight", "relative", "--idf", "plain")
    rows = table("inspect", "c.npz", "--doc", "*", "--top", 1)
    assert [(row["id"], row["term"]) for row in rows] == [
        ("c.jsonl:1", "cat"),
        ("c.jsonl:2", "dog"),
        ("c.jsonl:4", "ant"),
    ]
    assert [float(row["value"]) for row in rows] == pytest.approx([2 / 5 * log(4), log(4) / 3, log(4) / 3])
    [document] = textvec("inspect", "c.npz", "--doc", "c.jsonl:2", "--top", 5, "--json").json["all_documents"]
    assert [entry["term"] for entry in document["entries"]] == ["dog", "sat"]


def test_an_idf_on_shares_goes_with_the_vocabulary():
    write("c.jsonl", jsonl(["cat dog", "cat"]))
    textvec("vectorize", "c.jsonl", "--weight", "relative", "--idf", "smooth", "-o", "with.npz")
    textvec("vectorize", "c.jsonl", "--weight", "relative", "-o", "without.npz")
    assert Saved("with.npz").dense == [[0.5, pytest.approx((log(3 / 2) + 1) / 2)], [1, 0]]
    assert Saved("without.npz").dense == [[0.5, 0.5], [1, 0]]
    for name in ("with.npz", "without.npz"):
        textvec("vectorize", "c.jsonl", "--vocab", name, "-o", "again.npz")
        loaded = textvec_cli.Vectorizer.load(name).transform(["cat dog", "cat"])
        assert Saved("again.npz").dense == Saved(name).dense == loaded.toarray().tolist()


def test_a_table_of_rows_is_not_taken_for_a_matrix_of_that_name():
    textvec("vectorize", REVIEWS, "-o", "m.npz")
    textvec("inspect", "m.npz", "--doc", "*", "-o", "m.tsv")
    assert sum(int(row["value"]) for row in read("m.tsv")) == Saved("m.npz").matrix.sum()
    textvec("vectorize", REVIEWS, "--min-df", 2, "-o", "m.npz")


def test_vectorize_reports_what_inspect_does():
    report = textvec("vectorize", REVIEWS, "--part", "0..80", "-o", "m.npz", "--json").json
    inspected = textvec("inspect", "m.npz", "--json").json
    assert {key: report[key] for key in ("file", "shape", "matrix", "vocabulary")}.items() <= inspected.items()
    assert (report["files_beside"], report["reading"]["left_out"]["outside_part"]) == (
        {"vocabulary": "m.vocab.json"},
        22,
    )
    assert json.loads(Path("m.vocab.json").read_text())["fingerprint"] == report["vocabulary"]["fingerprint"]
    assert "--json has no effect with -o -" in refusal("vectorize", REVIEWS, "-o", "-", "--json")

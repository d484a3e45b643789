"""Workbooks and Arrow files give what the same table gives as CSV."""

import csv
import datetime
import json
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import ipc, parquet
from support import ROOT, Saved, hints, refusal, textvec, tiny_limits, vectorized, write

SAVED = ROOT / "tests" / "saved_by_others"
TABLE = pd.DataFrame(
    {
        "id": [7, 8, 20_000_000_001],
        "text": ['a "fine" film,\nreally', "Ужасный фильм", "2020"],
        "label": [1, 0, 1],
        "day": [datetime.date(2020, 1, 31), datetime.date(2021, 2, 1), datetime.date(2019, 5, 6)],
    }
)
ROWS = (
    ["7", "8", "20000000001"],
    ["1", "0", "1"],
    [{"fine": 1, "film": 1, "really": 1}, {"ужасный": 1, "фильм": 1}, {"2020": 1}],
)


def rows_of(*arguments, **options):
    saved = vectorized(*arguments, **options)
    return saved.ids, saved.labels, saved.bags


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    Path(name).parent.mkdir(exist_ok=True)
    book.save(name)
    return name


def stream(name, table, rows=2):
    with ipc.new_stream(name, table.schema) as writer:
        writer.write_table(table, rows)
    return name


WRITERS = {
    "a.csv": lambda name: TABLE.to_csv(name, index=False),
    "a.xlsx": lambda name: TABLE.to_excel(name, index=False),
    "index.xlsx": TABLE.to_excel,
    "moved.xlsx": lambda name: TABLE.to_excel(name, index=False, startrow=3, startcol=2),
    "a.parquet": TABLE.to_parquet,
    "a.feather": TABLE.to_feather,
    "polars.arrow": pl.from_pandas(TABLE).write_ipc,
    "stream.arrow": lambda name: stream(name, pa.Table.from_pandas(TABLE)),
    **{
        name: lambda name: write(name, (SAVED / name).read_bytes())
        for name in ("libreoffice.xlsx", "libreoffice.xls", "libreoffice.ods")
    },
}


@pytest.mark.parametrize("name", WRITERS)
def test_one_table_gives_the_same_rows_in_every_format(name):
    WRITERS[name](name)
    assert rows_of(name) == ROWS
    assert vectorized(name, "--group-by", "day").ids == ["2019-05-06", "2020-01-31", "2021-02-01"]
    write(f"folder/{name}", Path(name).read_bytes())
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(name)
    assert rows_of("folder") == rows_of("a.zip") == ROWS


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.feather", "stream.arrow"])
def test_a_pipe_is_read_after_its_hint(name):
    WRITERS[name](name)
    [hint] = hints(refusal("vocab", "-", stdin=(data := Path(name).read_bytes())))
    assert rows_of("-", *hint, stdin=data) == ROWS


@pytest.mark.parametrize("name", ["a.xlsx", "a.feather"])
def test_workers_give_the_same_rows(name):
    table = pd.DataFrame({"text": [f"word{number} aa" for number in range(400)], "label": [0, 1] * 200})
    (table.to_excel if "xlsx" in name else table.to_feather)(name)
    with tiny_limits(512):
        ids, labels, bags = rows_of(name, "--jobs", 2)
    assert ids == [f"{name}:{number + 1 + ('xlsx' in name)}" for number in range(400)]
    assert (labels, bags) == (["0", "1"] * 200, [{f"word{number}": 1, "aa": 1} for number in range(400)])


TOPS = {
    "a title": [["Visitor survey"], []],
    "a title in the middle": [[None, "Visitor survey"], []],
    "notes": [["Visitor survey"], ["Saved:", datetime.date(2020, 1, 1)], [], []],
    "notes of two words": [["Visitor survey"], ["Exported by", "Ann Lee"], []],
    "headings over columns": [["Who", None, "What", None]],
}


@pytest.mark.parametrize("top", TOPS)
@pytest.mark.parametrize("text", [" TEXT ", "Your remark"])
@pytest.mark.parametrize("margin", [0, 2])
def test_a_sheet_as_people_lay_it_out(top, text, margin):
    table = [["ID", "Label", text, "Age"], [1, "x", "so good", 30], [], ["2", "y", "so bad", "41"]]
    rows = [[None] * margin + row + [None] * (4 - len(row)) for row in [*TOPS[top], *table]]
    with open("a.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    for name in ("a.csv", workbook("a.xlsx", Data=rows, Empty=[])):
        assert rows_of(name) == (["1", "2"], ["x", "y"], [{"so": 1, "good": 1}, {"so": 1, "bad": 1}])


def test_a_note_that_says_text_is_not_the_header():
    workbook("a.xlsx", Data=[["Format", "Text"], ["Source", "web form"], [], ["id", "text", "label"], [1, "aa", "x"]])
    assert rows_of("a.xlsx") == (["1"], ["x"], [{"aa": 1}])


def test_a_place_is_the_row_that_the_spreadsheet_shows():
    result = textvec(
        "vectorize", workbook("a.xlsx", Data=[[], ["Title"], ["text", "n"], ["aa"], [], ["bb"]]), "-o", "-"
    )
    assert Saved(result.data).ids == ["a.xlsx:4", "a.xlsx:6"]
    assert "sheet Data" in result.err


def test_cells_are_spelled_as_in_csv():
    cells = [3.0, 2.5, True, datetime.datetime(2020, 1, 2, 9, 15), datetime.time(9, 15), "#DIV/0!"]
    workbook("a.xlsx", Data=[["text", "label"], *(["aa", cell] for cell in cells)])
    assert vectorized("a.xlsx").labels == ["3", "2.5", "TRUE", "2020-01-02 09:15:00", "09:15:00", "#DIV/0!"]


def test_a_merged_label_belongs_to_each_of_its_rows():
    book = openpyxl.load_workbook(workbook("a.xlsx", Data=[["label", "text"], ["x", "aa"], [None, "bb"], [None, "cc"]]))
    book.active.merge_cells("A2:A3")
    book.save("a.xlsx")
    assert vectorized("a.xlsx").labels == ["x", "x", None]


def test_several_sheets_are_listed():
    workbook("a.xlsx", **{"Wave 1": [["text"], ["aa"]], "Empty": [], "Wave 2": [["text"], ["bb"]]})
    assert [vectorized("a.xlsx", *hint).terms for hint in hints(refusal("vocab", "a.xlsx"))] == [["aa"], ["bb"]]
    assert vectorized("a.xlsx", "--records", "wave 2").terms == ["bb"]
    assert "The sheets are: Wave 1, Empty, Wave 2" in refusal("vocab", "a.xlsx", "--records", "Wave 3")
    assert "no effect" in refusal("vocab", write("a.csv", "text\naa\n"), "--records", "Wave 1")


def test_a_title_above_one_column_is_not_taken_for_its_header():
    workbook("a.xlsx", Data=[["Visitor survey"], [], ["Remarks"], *[["it was so good"]] * 3])
    assert [len(vectorized("a.xlsx", *hint).ids) for hint in hints(refusal("vocab", "a.xlsx"))] == [3, 4, 5]
    workbook("a.xlsx", Data=[["great"], ["too slow for me"]])
    assert [len(vectorized("a.xlsx", *hint).ids) for hint in hints(refusal("vocab", "a.xlsx"))] == [1, 2]
    assert len(vectorized(workbook("a.xlsx", Data=[["Comments"], ["too slow for me"]])).ids) == 1


def test_notes_above_a_table_that_is_no_wider():
    workbook(
        "a.xlsx", Data=[["Exported by", "Ann Lee"], [], ["No", "Comment"], [1, "it was so good"], [2, "it was so bad"]]
    )
    assert vectorized("a.xlsx").ids == vectorized("a.xlsx", "--text-field", "comment").ids == ["a.xlsx:4", "a.xlsx:5"]


def test_a_header_of_two_rows():
    rows = [["id", "text", "Coding", None], [None, None, "label", "day"], [1, "aa", "x", 3], [2, "bb", "y", 4]]
    assert rows_of(workbook("a.xlsx", Data=rows)) == (["1", "2"], ["x", "y"], [{"aa": 1}, {"bb": 1}])


def test_a_sheet_without_a_header():
    workbook("a.xlsx", Data=[[None, 1, "a fine film"], [None, 0, "a dull film"]])
    [hint] = hints(refusal("vocab", "a.xlsx"))
    assert vectorized("a.xlsx", *hint).bags == [{"fine": 1, "film": 1}, {"dull": 1, "film": 1}]


def test_a_workbook_of_labels():
    write("c/1.txt", "aa"), write("c/2.txt", "bb")
    workbook("c/labels.xlsx", About=[["Coded twice"]], Codes=[["file", "label"], [2, "y"], [1, "x"]])
    hint = hints(refusal("vocab", "c", "--labels", "c/labels.xlsx"))[1]
    assert vectorized("c", "--labels", "c/labels.xlsx", *hint).labels == ["x", "y"]


@pytest.mark.parametrize("other", ["a.txt", "a.jsonl"])
def test_beside_other_documents_a_workbook_needs_a_glob(other):
    write(f"c/{other}", '"aa"\n'), write("c/~$b.xlsx", "lock"), workbook("c/b.xlsx", Data=[["text"], ["bb"]])
    assert vectorized("c").terms == vectorized("c", "--glob", "*").terms == ["aa"]
    assert vectorized("c", "--glob", "*.xlsx").terms == ["bb"]


def test_a_folder_that_datasets_saved():
    one, both = hints(refusal("vocab", SAVED / "dataset"))
    saved = vectorized(SAVED / "dataset", *one)
    assert (saved.ids, saved.labels, saved.bags) == (ROWS[0], ["pos", "neg", "pos"], ROWS[2])
    assert len(vectorized(SAVED / "dataset", *both).ids) == 4
    assert vectorized(SAVED / "dataset" / "fold_a", "--label-field", "tags").labels == ["long,old", None, "old"]


def test_raw_ids_are_hexadecimal():
    ids = [bytes([0xFF] * 16), bytes([0xFE] * 16), bytes(16)]
    for kind in (pa.binary(16), pa.binary()):
        parquet.write_table(pa.table({"id": pa.array(ids, kind), "text": ["aa"] * 3}), "a.parquet")
        assert vectorized("a.parquet").ids == ["ff" * 16, "fe" * 16, "00" * 16]


@pytest.mark.parametrize("name", ["a.xlsx", "libreoffice.xls", "libreoffice.ods", "a.feather", "stream.arrow"])
def test_a_cut_file_is_refused(name):
    WRITERS[name](name)
    data = Path(name).read_bytes()
    for size in [*range(40, len(data) - 600, len(data) // 12), *[len(data) - 8] * ("xls" not in name)]:
        message = refusal("vocab", write(name, data[:size]))
        assert name in message
        assert "cut short" in message


def test_two_arrow_streams_in_one_file_are_refused():
    data = Path(stream("a.arrow", pa.table({"text": ["aa"]}))).read_bytes()
    assert "more bytes follow" in refusal("vocab", write("a.arrow", data * 2))


def test_an_encrypted_workbook_is_refused():
    assert "encrypted.xlsx: the workbook is encrypted" in refusal("vocab", SAVED / "encrypted.xlsx")


def test_a_table_that_only_has_a_workbooks_name():
    [hint] = hints(refusal("vocab", write("a.xls", "id\ttext\n1\taa\n")))
    assert vectorized("a.xls", *hint).terms == ["aa"]
    assert "not a workbook" in refusal("vocab", write("a.xls", "<html><table></table></html>"))


def test_a_workbook_past_a_limit_is_refused(monkeypatch):
    book = openpyxl.load_workbook(workbook("a.xlsx", Data=[["text"], ["aa"]]))
    book.active["XFD1048576"] = "stray"
    book.save("far.xlsx")
    assert "stray cell" in refusal("vocab", "far.xlsx")
    monkeypatch.setattr("textvec_cli.corpus.formats.workbook.LARGEST_UNPACKED", Path("a.xlsx").stat().st_size + 1)
    assert "over the limit" in refusal("vocab", "a.xlsx")


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    monkeypatch.delitem(sys.modules, "textvec_cli.corpus.formats.workbook", raising=False)
    assert "install python-calamine" in refusal("vocab", workbook("a.xlsx", Data=[["text"], ["aa"]]))


def test_check_gives_a_row_but_no_line():
    workbook("a.xlsx", Data=[["text", "n"], ["aa bb", 1], [None, 2]])
    assert "a.xlsx:3" in json.dumps(textvec("check", "a.xlsx", status=None).out)
    assert "line=" not in textvec("check", "a.xlsx", "--format", "github", status=None).out

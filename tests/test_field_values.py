"""Whether a field's value is a number, a date or text, as `--where`, groups and labels see it."""

import json
import re
import shlex
from datetime import UTC, date, datetime, timedelta
from unittest import mock

import pytest
from support import jsonl, of_texts, process, refusal, textvec, tiny_limits, vectorized, write

import textvec_cli
from textvec_cli.errors import TextvecError, in_python


def corpus(values):
    return write("c.jsonl", jsonl({"id": f"r{row}", "text": "some words", "v": v} for row, v in enumerate(values)))


def kept(values, condition, *options):
    """The values that the condition keeps."""
    lines = textvec("export", corpus(values), "--where", condition, *options).out.splitlines()
    return [json.loads(line)["v"] for line in lines]


def stopped(values, condition, *options):
    return refusal("export", corpus(values), "--where", condition, *options)


def offers(message):
    return [shlex.split(each) for each in re.findall(r"[Uu]se (--\S+ (?:'[^']*'|\S+?(?=[.,](?:\s|$))))", message)]


@pytest.mark.parametrize(
    ("value", "meaning"),
    [
        ("31.12.2019", "2019-12-31"),
        ("3 March 2020", "2020-03-03"),
        ("March 4th, 2020", "2020-03-04"),
        ("Monday, January 3, 1791", "1791-01-03"),
        ("04-MAR-2020", "2020-03-04"),
        ("2020/03/01", "2020-03-01"),
        ("2020.03.01", "2020-03-01"),
        ("2014-7-1", "2014-07-01"),
        ("20200301", "2020-03-01"),
        ("13/1/2018", "2018-01-13"),
        ("1/13/2018", "2018-01-13"),
        ("1/1/2018", "2018-01-01"),
        ("March 2020", "2020-03"),
        ("3/2020", "2020-03"),
        ("Wed Oct 10 20:19:24 +0000 2018", "2018-10-10T22:19:24+02:00"),
        ("Mon Apr 06 22:19:45 PDT 2009", "2009-04-06T22:19:45"),
        ("Tue, 3 Mar 2020 23:05:00 -0500 (EST)", "2020-03-04T04:05Z"),
        ("Tue Mar 03 2020 10:00:00 GMT+0100 (Central European Standard Time)", "2020-03-03T09:00Z"),
        ("10/Oct/2000:13:55:36 -0700", "2000-10-10T20:55:36Z"),
        ("8/16/2016 12:05 AM", "2016-08-16T00:05"),
        ("8/16/2016, 7:22\u202fPM", "2016-08-16T19:22"),
        ("March 3, 2020 at 5pm", "2020-03-03T17:00"),
        ("9:15 PM - 3 OCT 2018", "2018-10-03T21:15"),
        ("2020-03-01 10:00:00.25 UTC", "2020-03-01T10:00:00.25Z"),
        ("2015-02-24 11:35:52 -0800", "2015-02-24T19:35:52Z"),
    ],
)
def test_a_date_with_one_reading_is_read(value, meaning):
    values = ["1700-01-01T00:00Z", value, "2100-01-01T00:00Z"]
    assert kept(values, f"v={meaning}") == [value]
    assert kept(values, f"v<={meaning}") == values[:2]
    assert kept(values, f"v>{meaning}") == values[2:]


@pytest.mark.parametrize(
    "value",
    [
        *(
            "4/1/2018",
            "13/1/18",
            "3 March",
            "March 20",
            "10:15",
            "2020/13/01",
            "31.02.2020",
            "2020-02-30",
            "2020-00-00",
        ),
        *("Monday 2020", "Mon March 2020", "3-4 March 2020", "3 March 2020 12", "2020 1st", "1990-1995", "2021Q1"),
        *("1539202764", "43831", "2020.5", "March 2020 10:00", "2020-03-01 25:00", "3 März 2020", "0 March 2020"),
    ],
)
@pytest.mark.parametrize("sign", [">=", "!="])
def test_nothing_is_invented(value, sign):
    message = stopped(["2021-01-01", value], f"v{sign}2020-01-01")
    assert f"c.jsonl:2: v is {value}," in message
    assert "--date-format" in message


def test_two_readings_stop_and_each_offer_gives_its_own():
    values = ["4/1/2018", "10/1/2021 9:30 PM", "1/6/2021"]
    assert "--date-format '%m/%d/%Y'" in stopped(values, "v>=2021")
    month_first, day_first = offers(stopped(values, "v>=2021-03-01"))
    assert month_first == ["--date-format", "%m/%d/%Y"]
    assert kept(values, "v>=2021-03-01", *month_first) == values[1:2]
    assert kept(values, "v>=2021-03-01", *day_first) == values[2:]


@pytest.mark.parametrize(
    "values",
    [
        ["4/1/2018", "13/1/2021"],
        ["13/1/2018", "4/1/2021"],
        ["10/16/17 22:59", "10/2/21 12:41"],
        ["24-02-2015 11.35", "02-03-2021 09.00"],
        [1539202764, 1639202764],
        ["20181010201924", "20211010201924"],
    ],
)
def test_only_a_format_that_fits_the_column_is_offered(values):
    [offer] = offers(stopped(values, "v>=2021-01-01"))
    assert kept(values, "v>=2021-01-01", *offer) == values[1:]
    assert kept(values, "v>=2021", *offer) == values[1:]


def test_a_column_with_both_orders_is_read_only_where_each_value_is_clear():
    values = ["13/1/2018", "1/13/2018", "14/1/2018"]
    assert kept(values, "v=2018-01-13") == values[:2]
    message = stopped([*values, "2/1/2018"], "v=2018-01-13")
    assert ("No one --date-format fits" in message, offers(message)) == (True, [])
    assert "1/13/2018" in stopped(values, "v=2018-01-13", "--date-format", "%d/%m/%Y")


def test_a_format_gives_only_its_own_parts():
    assert kept(["03/2020", "04/2020"], "v<=2020-03-31", "--date-format", "%m/%Y") == ["03/2020"]
    assert "a part of" in stopped(["03/2020"], "v<=2020-03-15", "--date-format", "%m/%Y")
    assert kept(["1/2/68", "1/2/69", "2001-01-01"], "v>2000", "--date-format", "%d/%m/%y") == ["1/2/68", "2001-01-01"]
    assert "does not fit" in stopped(["1/2/68"], "v>2000", "--date-format", "%d/%m/%Y")
    assert "does not fit" in stopped(["2020-12-31"], "v>2000", "--date-format", "%Y-%d-%m")
    assert kept(["2020年3月1日", "2020年4月1日"], "v=2020-03", "--date-format", "%Y年%m月%d日") == ["2020年3月1日"]


@pytest.mark.parametrize("days", [(20191231, 20200101), (1539202764, 1639202764)])
def test_a_year_is_not_compared_with_dates_in_digits(days):
    rows = [{"id": str(day), "text": "some words", "created": day, "views": day} for day in days]
    [offer] = offers(refusal("vocab", "-", "--where", "created>=2020", stdin=jsonl(rows)))
    assert of_texts(rows, "--where", "created>=2020", *offer).ids == [str(days[1])]
    assert len(of_texts(rows, "--where", "created>=+2020", "--where", "views>=2020").ids) == 2
    assert "a year or a number" in refusal(
        "vocab", "-", "--where=day>=2020", stdin=jsonl([{"text": "a", "day": 43830}])
    )


def test_a_format_of_digits_leaves_other_numbers_alone():
    rows = [{"id": f"r{n}", "text": "some words", "day": 1600000000, "likes": n} for n in (5, 5000)]
    options = ["--date-format", "%s", "--where", "likes>=1000", "--where"]
    assert of_texts(rows, *options, "day>=2020-01").ids == ["r5000"]
    assert "could apply to day or likes" in refusal("vocab", "-", *options, "day>=2020", stdin=jsonl(rows))


@pytest.mark.parametrize(
    ("date_format", "cause"),
    [
        *[(each, "no year") for each in ("MM/DD/YYYY", "%m/%d")],
        *[(each, "not one of its codes") for each in ("%Y %Q", "%x", "%Y%", "%Y-%m-%d %H %Z")],
        ("%d/%M/%Y", "skips a part"),
        ("%Y-%m-%d %H:%m", "twice"),
        ("%Y-%m-%d %I:%M", "needs %p"),
    ],
)
def test_a_bad_format_is_refused(date_format, cause):
    assert cause in stopped(["2020-01-01"], "v>2000", "--date-format", date_format)


@pytest.mark.parametrize("options", [[], ["--where", "v~2020"], ["--where", "v>5"], ["--field", "v"]])
def test_a_format_without_effect_is_refused(options):
    assert "--date-format has no effect" in refusal("export", corpus([7]), "--date-format", "%m/%Y", *options)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("v<=2020-12-31", "0123"),
        ("v>2020-12-31", "4"),
        ("v<2020-12-31", "01"),
        ("v=2020-12-31", "23"),
        ("v!=2020-12-31", "014"),
        ("v=2020-12", "123"),
        ("v=2020", "123"),
        ("v>=2020", "1234"),
        ("v>2020", "4"),
        ("v!=2020", "04"),
    ],
)
def test_a_day_a_month_or_a_year_means_all_of_it(condition, rows):
    values = ["2019", "2020-12-01", "2020-12-31 09:15", "2020-12-31T23:59:59.9-08:00", "2021-01", "NA", "NULL", ""]
    assert kept(values, condition) == [values[int(row)] for row in rows]


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">=", "=", "!="])
def test_a_value_on_both_sides_of_the_bound_stops(sign):
    values = [2019, 2020, "2020-06-15", 2021]
    [offer] = offers(stopped(values, f"v{sign}2020-06-15"))
    rows = {"<": [0], "<=": [0, 2], ">": [3], ">=": [2, 3], "=": [2], "!=": [0, 3]}[sign]
    assert kept(values, f"v{sign}2020-06-15", *offer) == [values[row] for row in rows]
    assert kept([2019, 2020], "v>=2020-01-01") == [2020]


def test_a_time_counts_as_written_unless_the_bound_has_an_offset():
    values = ["2020-12-31T23:30-05:00", "2021-01-01T00:30+02:00"]
    assert kept(values, "v>=2021-01-01T00:00") == values[1:]
    assert kept(values, "v>=2021-01-01T00:00Z") == values[:1]
    assert "offset" in stopped(["2021-01-01 00:30"], "v>=2021-01-01T00:00Z")


def test_the_machines_time_zone_does_not_count():
    path = corpus(["3 March 2020 10:00 EST"])
    assert "offset" in process("export", path, "--where", "v>2020-01-01T00:00Z", env={"TZ": "EST5"}, status=2).err


@pytest.mark.parametrize("kind", ["date", "s", "ns", "us+09:00", "ns+09:00"])
def test_parquet_has_dates_of_its_own(kind):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    unit, plus, zone = kind.partition("+")
    values = [datetime(2020, 12, 31, hour, tzinfo=UTC) + timedelta(days) for hour, days in ((1, 0), (20, 0), (1, 1))]
    days = pyarrow.array([date(2020, 12, 31), date(2020, 12, 31), date(2021, 1, 1), None])
    column = days if kind == "date" else pyarrow.array([*values, None], pyarrow.timestamp(unit, plus + zone or None))
    parquet.write_table(pyarrow.table({"id": list("abcd"), "text": ["some words"] * 4, "v": column}), "c.parquet")
    assert vectorized("c.parquet", "--where", "v<=2020-12-31").ids == (["a"] if zone else ["a", "b"])


@pytest.mark.parametrize(
    ("bound", "plain"),
    [("1,000", "1000"), ("10k", "10000"), ("$5", "5"), ("5%", "5"), ("1 000", "1000"), ("1.234,5", "1234.5")],
)
def test_a_number_has_to_be_plain(bound, plain):
    assert offers(stopped([900], f"v>={bound}"))[0] == ["--where", f"v>={plain}"]
    assert offers(stopped([bound], "v>=5")) == []
    assert "another spelling" in stopped([plain], f"v!={bound}")
    assert "another spelling" in stopped([bound], f"v!={plain}")
    assert kept([bound, "7k"], f"v={bound}") == [bound]


@pytest.mark.parametrize(
    "bound", ["4/1/2018", "1/2/20", "3 March 2020", "2020/03/01", "2021-02-30", "Q1 2021", "March", "01:00 PM"]
)
def test_a_date_as_a_bound_has_to_be_iso(bound):
    assert "cannot be a bound" in stopped([bound], f"v>={bound}")
    assert kept([bound, "other"], f"v={bound}") == [bound]


def test_a_date_in_another_spelling_is_not_taken_for_another_date():
    assert offers(stopped(["2020-03-03"], "v>=3 March 2020")) == [["--where", "v>=2020-03-03"]]
    assert "another spelling" in stopped(["2020-03-03"], "v!=3 March 2020")
    assert kept(["4/1/2018", "1/4/2018"], "v=4/1/2018") == ["4/1/2018"]
    assert "with a number" in stopped(["2020-03-03"], "v>=20200101")
    assert "another spelling" in stopped(["2020-03-03"], "v!=20200303")


def test_text_is_compared_with_values_of_its_own_shape():
    assert kept(["2020Q4", "2021Q2", "NA"], "v>=2021Q1") == ["2021Q2"]
    assert kept(["09:30", "13:00"], "v<12:00") == ["09:30"]
    assert kept(["2010-11", "2012-13"], "v>=2011-12") == ["2012-13"]
    assert kept(["Austen", "NA", "Zola 2"], "v>=M") == ["NA", "Zola 2"]
    for value, condition in (("9:30", "v<12:00"), ("2021-05-01", "v>=2021Q1"), (900, "v<ten")):
        assert "own shape" in stopped([value], condition)


def test_equal_numbers():
    assert kept(["1", "1.0", 1.0, "1.00", "1.5", "one"], "v=1.0") == ["1", "1.0", 1.0, "1.00"]
    assert kept(["1e3", "1000", 1000, "1001"], "v=1000") == ["1e3", "1000", 1000]
    assert (kept(["007", "7"], "v=7"), kept(["007", "7"], "v=007")) == (["7"], ["007"])
    assert kept(["007", "10"], "v<8") == ["007"]
    long_ids = [str(2**70), str(2**70 + 1)]
    assert kept(long_ids, f"v>{2**70}") == kept(long_ids, f"v!={2**70}") == long_ids[1:]
    assert of_texts([{"id": each, "text": "some words"} for each in ("1.1", "1.10")], "--where=id=1.10").ids == ["1.10"]
    assert kept(["NA", "US", "FR"], "v!=US") == ["NA", "FR"]


def test_labels_and_groups_agree_with_where():
    rows = [{"text": "some words", "label": each} for each in ("1", "1.0", 1.0, "01")]
    assert of_texts(rows).labels == ["1", "1", "1", "01"]
    assert of_texts(rows, "--group-by", "label").ids == ["01", "1"]


def test_leaving_out_what_is_no_number_keeps_every_number():
    values = [-5, "1e3", "n.d.", "?", 7]
    [offer] = offers(stopped(values, "v!=7", "--where", "v>-10"))
    assert kept(values, "v!=7", "--where", "v>-10", *offer) == [-5, "1e3"]


@pytest.mark.parametrize(
    ("values", "options", "ids"),
    [
        (["3 March 2020", "n.d.", "31.12.2019", "2020-01"], "v", ["31.12.2019", "2020-01", "3 March 2020", "n.d."]),
        (["10/1/2018", "4/1/2018"], "v --date-format %m/%d/%Y", ["4/1/2018", "10/1/2018"]),
        (["1871", "1869-12-01", "3 March 1860", "-1", "-10"], "v:10", ["-10", "1860", "1870"]),
        ([1539202764, 1639202764], "v:1 --date-format %s", ["2018", "2021"]),
        ([10**30 + 11, 10**30 + 21], "v:10", [str(10**30 + 10), str(10**30 + 20)]),
    ],
)
def test_groups_are_sorted_and_binned_by_meaning(values, options, ids):
    assert vectorized(corpus(values), "--group-by", *options.split()).ids == ids


@pytest.mark.parametrize(
    ("width", "bins"),
    [
        (10, {"-20": [-11, -10.5], "-10": [-10, -9, -0.5], "0": ["-0", 0, 9.5], "10": [10]}),
        (0.5, {"-1": [-1, -0.51], "-0.5": [-0.5, -0.01], "0": [0.49], "0.5": [0.5]}),
    ],
)
def test_a_bin_starts_at_or_below_its_numbers_on_both_sides_of_zero(width, bins):
    records = [{"v": value, "text": "aa"} for values in bins.values() for value in values]
    saved = vectorized("-", "--group-by", f"v:{width}", stdin=jsonl(records))
    assert list(zip(saved.ids, saved.dense, strict=True)) == [(start, [len(values)]) for start, values in bins.items()]


DAYS = ["2020-03-31T23:30:00-05:00", "1 March 2020", "20191231", "2020-11-02"]


@pytest.mark.parametrize(
    ("size", "groups"),
    [
        ("year", {"2019": 1, "2020": 3}),
        ("month", {"2019-12": 1, "2020-03": 2, "2020-11": 1}),
        ("day", {"2019-12-31": 1, "2020-03-01": 1, "2020-03-31": 1, "2020-11-02": 1}),
    ],
)
def test_dates_are_grouped_by_period_in_every_command(size, groups):
    path = write("c.jsonl", jsonl({"text": "word", "date": day} for day in DAYS))
    grouped = vectorized(path, "--group-by", f"date:{size}")
    assert list(zip(grouped.ids, grouped.dense, strict=True)) == [(name, [count]) for name, count in groups.items()]
    textvec("vectorize", path, "--field", "date")
    for source in (path, "c.npz"):
        compared = textvec("keywords", source, "--by", f"Date:{size}", "--method", "llr", "--json").json["groups"]
        assert {each["name"]: each["documents"] for each in compared} == groups
    near = textvec("similar", "c.npz", "--text", "word", "--by", f"date:{size}", "--json").json["neighbours"]
    assert {each["name"]: each["documents"] for each in near} == groups


def test_a_period_needs_a_date_that_lies_in_just_one():
    path = write("c.jsonl", jsonl({"text": "word", "date": day} for day in ("4/1/2018", "2019")))
    assert vectorized(path, "--group-by", "date:year").ids == ["2018", "2019"]
    assert "--date-format '%m/%d/%Y'" in refusal("keywords", path, "--by", "date:month")
    assert "use --by date:month" in refusal("keywords", path, "--by", "date")
    settled = ["--by", "date:month", "--date-format", "%m/%d/%Y", "--method", "llr"]
    assert "2019, and --by date:month needs a date that lies within one" in refusal("keywords", path, *settled)
    write(path, jsonl({"text": "word", "date": day, "n": day[0]} for day in ("4/1/2018", "5/1/2018")))
    textvec("vectorize", path, "--field", "date", "--field", "n")
    for options, names in ((settled, ["2018-04", "2018-05"]), (["--by", "n:5", "--method", "llr"], ["0", "5"])):
        for source in (path, "c.npz"):
            assert [each["name"] for each in textvec("keywords", source, *options, "--json").json["groups"]] == names


def test_shards_and_workers_change_nothing():
    values = [f"{day}/1/2018" for day in range(13, 29)] * 3
    whole = kept(values, "v>2018-01-20"), stopped([*values, "4/1/2018"], "v>2018-01-20").partition("If")[0]
    with tiny_limits():
        assert kept(values, "v>2018-01-20", "--jobs", 2) == whole[0] == [v for v in values if v > "21"]
        assert stopped([*values, "4/1/2018"], "v>2018-01-20", "--jobs", 2).startswith(whole[1])


def test_many_moments_of_a_day_are_not_each_given_to_dateutil():
    from dateutil import parser

    values = [f"Fri Jul 13 10:{minute:02}:{second:02} +0000 2012" for minute in range(30) for second in range(60)]
    with mock.patch.object(parser, "parse", wraps=parser.parse) as parse:
        assert kept(values, "v>=2012-07-13T10:29Z", "--jobs", 1) == values[-60:]
    assert 0 < parse.call_count < 10


@pytest.mark.parametrize(
    ("part", "readings"),
    [("0..0.8", ["0..80", "0..0.8%"]), ("0.8..1", ["80..100", "0.8..1%"]), (".2..", ["20..100", "0.2..100%"])],
)
def test_a_part_in_shares_of_one_has_two_readings(part, readings):
    path = write("c.jsonl", jsonl(f"text number {number}" for number in range(5000)))
    assert offers(refusal("vocab", path, "--part", part)) == [["--part", each] for each in readings]
    for each in [*readings, "0..1", "0.5..50"]:
        low, high = map(float, each.strip("%").split(".."))
        assert len(vectorized(path, "--part", each).ids) == pytest.approx(50 * (high - low), rel=0.1, abs=9)


def test_python_gets_its_advice_as_keywords():
    token = in_python.set(True)
    try:
        with pytest.raises(TextvecError, match=re.escape("use date_format='%m/%d/%Y'")):
            textvec_cli.check(corpus(["4/1/2018"]), where="v>2020")
    finally:
        in_python.reset(token)

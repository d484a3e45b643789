"""`check` on records of several fields and on chats: each field and turn, leaks, placeholders and forbidden text."""

import json
import random
from pathlib import Path

import pytest
from support import jsonl, refusal, textvec, tiny_limits, write

TOKEN = "ghp_" + "Zq8Lm3Xv7Rt1Kp5Wn9Yc" + "2Hd6Jf0Bs4Ga8Ue7"


def words(seed, number):
    chance = random.Random(seed)
    return [f"w{chance.randrange(10**6)}" for _ in range(number)]


def sentence(seed, number=12):
    return " ".join(words(seed, number)) + "."


def chat(*turns, system=None):
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(turns)]
    return {"messages": [{"role": "system", "content": system}] * bool(system) + messages}


def checked(records, *options, name="a.jsonl"):
    """The report, with each rule's findings as {line: detail}."""
    write(name, records if isinstance(records, str) else jsonl(records))
    report = textvec("check", name, *options, "--json", "--findings", "all.jsonl", status=None).json
    report["rules"] = {rule["name"]: rule for rule in report["rules"]}
    report["found"] = {}
    for finding in map(json.loads, Path("all.jsonl").read_text().splitlines()):
        report["found"].setdefault(finding["rule"], {})[int(finding["place"].rpartition(":")[2])] = finding["detail"]
    return report


def pairs(number, **more):
    return [{"question": sentence(f"q{at}"), "answer": sentence(f"a{at}"), **more} for at in range(number)]


def test_all_prose_is_taken_and_a_label_is_named():
    records = [
        {"post_id": f"p{at}x", "user": f"Ann Lee the {at}th", "kind": ["how to", "why"][at % 2], **pair}
        for at, pair in enumerate(pairs(30))
    ]
    notes = checked(records)["notes"]
    assert notes == [
        "the text is in question, answer",
        "there is no label, but kind could be one: see --label-field kind",
    ]
    assert "no field is named text" in refusal("vocab", "a.jsonl")


@pytest.mark.parametrize("options", [(), ("--text-field", "question", "--text-field", "answer")])
def test_a_finding_names_its_field(options):
    records = pairs(6)
    records[0]["answer"], records[1]["answer"], records[2]["question"] = "", None, "the cafÃ© was shut all day"
    del records[3]["question"]
    records[4]["answer"] = "N/A"
    with tiny_limits(400):
        found = checked(records, *options, "--jobs", 1)["found"]
    assert found["empty"] == {1: "has no answer", 2: "has no answer", 4: "has no question"}
    assert found["mojibake"][3].startswith("question was decoded wrongly")
    assert found["placeholder"] == {5: "answer is only N/A"}


def test_a_table_is_checked_by_field():
    rows = "".join(f"{sentence(at)},{sentence(-at) * (at != 2)}\n" for at in range(1, 5))
    assert checked(f"premise,hypothesis\n{rows}", name="a.csv")["found"] == {"empty": {3: "has no hypothesis"}}


def test_a_table_whose_first_row_is_surely_a_record_has_no_header():
    rows = [
        "the cafÃ© was shut all day,it was not open,4.5\n",
        *(f"{sentence(at)},{sentence(-at)},2\n" for at in (1, 2)),
    ]
    report = checked("".join(rows), name="a.csv")
    assert (report["records"], list(report["found"]["mojibake"])) == (3, [1])
    assert report["notes"][0] == "the first row looks like a record, so it is read as with --no-header"
    textvec("export", "a.csv", "--without", "all.jsonl", "-o", "clean.csv")
    assert Path("clean.csv").read_text("utf-8-sig") == "".join(rows[1:])
    # The other table may well have a header.
    assert "--no-header" in refusal("check", "a.csv", write("b.csv", "text\naa\n"))


@pytest.mark.parametrize("second", ["OTHER", "il pleuvait sur toute la ville"], ids=["labels", "translations"])
def test_a_first_row_that_may_be_a_record_is_checked(second):
    rows = [f"the cafÃ© was shut all day\t{second}\n", *(f"{sentence(at)}\t{second} {at}x\n" for at in (1, 2))]
    report = checked("".join(rows), name="a.tsv")
    assert (report["records"], list(report["found"]["mojibake"])) == (3, [1])
    textvec("export", "a.tsv", "--without", "all.jsonl", "-o", "clean.tsv")
    assert Path("clean.tsv").read_text("utf-8-sig") == "".join(rows[1:])
    textvec("export", "a.tsv", "--mend", "-o", "mended.tsv")
    assert Path("mended.tsv").read_text("utf-8-sig") == "".join(rows).replace("Ã©", "é")


def test_a_numbered_column_is_called_one():
    report = checked(f"the cafÃ© was shut all day,{sentence(0)}\n{sentence(1)},\n", name="a.csv")
    assert report["found"]["mojibake"][1].startswith("column 1 was decoded wrongly")
    assert report["found"]["empty"] == {2: "has no column 2"}
    assert "the text is in columns 1, 2" in report["notes"]


@pytest.mark.parametrize("name", ["label", "Comment"])
def test_a_usual_name_shows_a_header(name):
    assert checked(f"What did you think of it?,{name}\n{sentence(0)},good\n", name="a.csv")["records"] == 1


def test_sentence_pairs_that_differ_in_a_word_are_no_near_duplicates():
    up, down = (f"a woman in a red coat walks slowly with her old dog {way}" for way in ("uphill", "downhill"))
    sentences = [(up, down), (down, up), (up.upper(), f"{down}!")]
    found = checked([{"premise": one, "hypothesis": other} for one, other in sentences])["found"]
    assert found == {"near-duplicate": {3: "shares 100% with a.jsonl:1"}}


def test_ids_may_count_anew_for_each_source():
    def repeats(records, *options):
        with tiny_limits(4000):
            return list(checked(records, *options)["found"].get("duplicate-id", ()))

    sources = [(source, year) for source in ("news", "forum") for year in ("2012", "2013")]
    records = [
        {"id": at % 50, "source": sources[at // 50][0], "year": sources[at // 50][1], "text": sentence(at)}
        for at in range(200)
    ]
    assert checked(records)["notes"][-1] == "the ids count anew for each source and year, and are compared only there"
    assert repeats(records) == []
    assert repeats([*records, {**records[60], "text": "a later text"}]) == [201]
    assert repeats(records, "--id-field", "id") == list(range(51, 201))
    assert repeats(records[:100]) == list(range(51, 101))
    # A time of its own for each record tells any ids apart.
    stamped = [{"id": at % 50, "time": f"t{at}", "text": sentence(at)} for at in range(200)]
    assert repeats(stamped) == list(range(51, 201))


def test_a_field_that_comes_late_is_checked():
    records = [*pairs(300), {**pairs(301)[-1], "context": "the cafÃ© was shut all day"}]
    with tiny_limits(4000):
        assert list(checked(records, "--jobs", 1)["found"]) == ["mojibake"]


def test_turns_are_checked_one_by_one():
    call = {"role": "assistant", "content": None, "tool_calls": [{"function": {"arguments": "{}"}}]}
    image = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a.png"}}]}
    records = [chat(sentence(1), " "), chat(sentence(2), "[deleted]"), chat(sentence(3), sentence(4))]
    records[2]["messages"] += [call, image]
    assert checked(records)["found"] == {
        "empty": {1: "turn 2 is blank"},
        "placeholder": {2: "turn 2 is only [deleted]"},
    }


def test_parts_that_keep_their_text_under_value():
    records = [chat(sentence(at), sentence(-at), system=sentence("system", 40)) for at in range(1, 30)]
    records[4]["messages"][2]["content"] = "the cafÃ© was shut"
    for message in (message for record in records for message in record["messages"]):
        message["content"] = [{"type": "text", "value": message["content"]}]
    records[6]["messages"][2]["content"].insert(0, {"type": "reasoning", "value": "they want to know â€” so say"})
    found = checked(records)["found"]
    assert {rule: [*details] for rule, details in found.items()} == {"mojibake": [5, 7]}
    assert found["mojibake"][5].startswith("turn 3 ")


@pytest.mark.parametrize("form", ["messages", "conversations", "a field"])
def test_one_long_system_prompt_makes_no_copies(form):
    system = sentence("system", 300)
    records = [chat(sentence(at, 5), sentence(-at, 5), system=system) for at in range(1, 200)]
    records.append(chat(sentence(1, 5), sentence(-1, 5), system=system + " And more." * (form != "a field")))
    if form == "conversations":
        records = [{form: [{"from": m["role"], "value": m["content"]} for m in each["messages"]]} for each in records]
    elif form == "a field":
        records = [
            dict(zip(("system", "prompt", "reply"), (m["content"] for m in each["messages"]), strict=True))
            for each in records
        ]
    assert checked(records)["found"] == {"duplicate": {200: "has the text of a.jsonl:1"}}


@pytest.mark.parametrize(("length", "flagged"), [(11, 0), (12, 30)])
def test_among_turns_a_passage_needs_twelve_words(length, flagged):
    records = [chat(f"{sentence('set', length)} {sentence(at, 30)}", sentence(-at, 30)) for at in range(1, 31)]
    assert checked(records)["rules"]["boilerplate"]["count"] == flagged


def test_markup_that_was_asked_for_is_not_flagged():
    records = [chat("Write a list in HTML.", "<ul><li>tea</li></ul>"), chat("Name a drink.", "<div>tea</div>")]
    assert checked(records)["found"] == {"markup": {2: "turn 2 holds <div>"}}


def test_code_and_a_models_own_tags_are_no_markup():
    right = [
        chat("把这段XML转成列表。", "<menu><drink>茶</drink></menu>"),
        chat("Mend this code, so that it opens a new tab.", '<a href="/menu" target="_blank">Menu</a>'),
        chat("Get the page's name with Python.", 'page.split("<title>")[1]'),
        chat("Greet me in PHP.", "echo $greeting . '<br />';"),
        chat("Count the lines in Python.", "The file holds: Good day.\\nSee you soon."),
        chat("Which type holds anything?", "An ArrayList<Object> does."),
        chat("Name a drink.", "<think>Tea is one.</think> Tea."),
    ]
    wrong = [
        chat("Name a fruit.", "A pear is one.</think> A pear."),
        chat("What is Python?", "<p>It is a language.</p>"),
        chat("Name a bird.", "A wren.\\nIt is small."),
        chat("Name a tree.", "An oak<Br>or an elm"),
    ]
    assert list(checked(wrong + right)["found"]["markup"]) == [1, 2, 3, 4]


def test_a_passage_does_not_run_from_one_turn_into_the_next():
    records = [
        chat(f"{sentence(at)} {sentence('ask', 8)}", f"{sentence('yes', 8)} {sentence(-at)}") for at in range(1, 31)
    ]
    assert checked(records)["found"] == {}


@pytest.mark.parametrize(("changed", "is_near"), [(2, True), (3, False)])
def test_two_questions_about_one_passage_are_no_near_duplicates(changed, is_near):
    question = words("q", 14)  # with two others in place of its own, 12 of 16 words are shared
    questions = question, question[changed:] + words("other", changed)
    records = [{"context": sentence("passage", 200), "question": " ".join(each)} for each in questions]
    assert list(checked(records)["found"]) == ["near-duplicate"] * is_near


@pytest.mark.parametrize(("blank", "flagged"), [(2, [1, 2, 20]), (3, [20])])
def test_an_instruction_needs_no_input(blank, flagged):
    records = [
        {
            "instruction": sentence(at),
            "input": sentence(f"i{at}") * (at >= blank),
            "output": sentence(f"o{at}") * (at < 19),
        }
        for at in range(20)
    ]
    assert list(checked(records)["found"]["empty"]) == flagged
    nested = [{"instruction": record.pop("instruction"), "instances": [record]} for record in records]
    assert list(checked(nested)["found"]["empty"]) == flagged


def with_cut_answers(seed, cut, as_chats):
    """The questions differ in length, so the joined texts make no pile."""
    chance = random.Random(seed)
    both = [
        (sentence(f"q{seed} {at}", chance.randrange(5, 90)), sentence(f"a{seed} {at}", chance.randrange(35, 90)))
        for at in range(300)
    ]
    both = [(question, answer[:255] if at in cut else answer) for at, (question, answer) in enumerate(both)]
    return [chat(*each) if as_chats else dict(zip(("question", "answer"), each, strict=True)) for each in both]


@pytest.mark.parametrize(("as_chats", "field"), [(False, "answer"), (True, "messages.content")])
def test_a_field_that_was_cut_is_found_beside_whole_ones(as_chats, field):
    cut = range(0, 300, 10)
    with tiny_limits(20_000):
        found = checked(with_cut_answers(0, cut, as_chats), "--jobs", 1)["found"]["truncated"]
    assert list(found) == [at + 1 for at in cut]
    assert all(detail.startswith(f"{field} is one of") and "255 characters" in detail for detail in found.values())
    for old, new, status in [((), (), "ok"), ((), cut, "failed"), (cut, cut, "warning")]:
        textvec("check", write("old.jsonl", jsonl(with_cut_answers(1, old, as_chats))), "--save-baseline", "b.json")
        report = checked(with_cut_answers(2, new, as_chats), "--against", "b.json")
        assert report["rules"]["truncated"]["status"] == status


def test_a_passage_that_many_questions_ask_about_is_no_boilerplate_but_a_stock_answer_is():
    records = [{"context": sentence(at // 12, 15), **pair} for at, pair in enumerate(pairs(120))]
    assert checked(records)["found"] == {}
    for record in records[:20]:
        record["answer"] = sentence("sorry", 12)
    assert list(checked(records)["found"]["boilerplate"]) == list(range(1, 21))


def test_printed_lists_and_parse_trees_are_no_prose():
    records = [
        {
            **pair,
            "shelves": str(words(at, 6)),
            "tree": f"(ROOT (S (NP w{at}) (VP sleeps)))",
            "pairs": f"( ( a w{at} ) sleeps )",
        }
        for at, pair in enumerate(pairs(5))
    ]
    assert checked(records)["notes"] == ["the text is in question, answer"]


def test_a_number_among_answers_is_text():
    assert checked([{**pair, "answers": ["in 1990", 1990]} for pair in pairs(3)])["found"] == {}


def test_a_field_that_begins_to_vary_counts_from_then_on():
    records = [
        {"question": sentence("same" if at < 250 else at), "answer": sentence(min(at, 250))} for at in range(260)
    ]
    assert "duplicate" not in checked(records)["found"]


@pytest.mark.parametrize(("blank", "flagged"), [(10, 10), (11, 0)])
def test_a_field_that_over_half_leave_empty_is_optional(blank, flagged):
    records = [{**pair, "input": sentence(at) * (at >= blank)} for at, pair in enumerate(pairs(20))]
    rule = checked(records)["rules"]["empty"]
    assert (rule["count"], rule["note"]) == (
        flagged,
        None if flagged else "input is empty in 55%, so it is taken as optional",
    )


@pytest.mark.parametrize(
    ("name", "length", "blank", "flagged"),
    [("job", 4, 3, 0), ("job", 4, 2, 2), ("answer", 4, 3, 3), ("french", 7, 3, 3)],
)
def test_a_side_note_is_optional(name, length, blank, flagged):
    records = [{"speech": sentence(at), name: sentence(f"n{at}", length) * (at >= blank)} for at in range(20)]
    assert checked(records)["rules"]["empty"]["count"] == flagged


@pytest.mark.parametrize(("lost", "status"), [(0, "ok"), (30, "failed"), (100, "failed")])
def test_against_a_reference_each_field_is_judged_by_itself(lost, status):
    records = [{**pair, "input": sentence(at) * (at % 5 > 2)} for at, pair in enumerate(pairs(300))]
    textvec("check", write("old.jsonl", jsonl(records[:200])), "--save-baseline", "b.json")
    batch = [{**each, "answer": each["answer"] * (at >= lost)} for at, each in enumerate(records[200:])]
    rule = checked(batch, "--against", "b.json")["rules"]["empty"]
    assert (rule["status"], rule["count"]) == (status, lost)


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_secret_in_any_field_is_found(name):
    records = {"a.csv": f"text,source\naa,x\nbb,{TOKEN}\n"}.get(name) or [
        "aa",
        {"text": "bb", "source": {"keys": [TOKEN]}},
    ]
    report = checked(records, name=name)
    assert list(report["found"]["secret"].values()) == ["source holds a GitHub token"]
    assert TOKEN not in json.dumps(report)


@pytest.mark.parametrize(("kept", "leaks"), [(21, True), (20, False)])
def test_a_leak_holds_seven_tenths_of_the_runs(kept, leaks):
    question = words("q", 27)  # 20 runs, of which 21 words have 14
    write("test.jsonl", jsonl([{"question": " ".join(question), "answer": sentence("a")}]))
    found = checked([chat(" ".join(question[:kept]), sentence(1, 200))], "--holdout", "test.jsonl")["found"]
    assert found == ({"leak": {1: "holds 70% of a field or turn of test.jsonl:1"}} if leaks else {})


@pytest.mark.parametrize(("sharing", "leaks"), [(4, True), (5, False)])
def test_what_five_held_out_records_share_is_a_template(sharing, leaks):
    template = sentence("template", 60)
    tests = [f"{template} {sentence(at, 13)}" for at in range(sharing)]
    write("test.jsonl", jsonl(tests + tests))  # a copy is no different record
    found = checked([f"{template} {sentence('mine', 90)}"], "--holdout", "test.jsonl")["found"]
    assert ("leak" in found) == leaks


@pytest.mark.parametrize(("length", "leaks"), [(1, [2]), (5, [2]), (6, [1, 2])])
def test_one_blank_of_a_form_is_no_leak(length, leaks):
    def form(thing, town):
        return f"{sentence('a')} {thing} {sentence('b')} {town} {sentence('c')}"

    # Five tests have the same town, so that only the thing tells them apart.
    things = [sentence(at, length) for at in range(5)]
    write("test.jsonl", jsonl([form(thing, "Oslo") for thing in things]))
    records = [f"{form(things[0], town)} {sentence(town, 90)}" for town in ("Lima", "Oslo")]
    assert list(checked(records, "--holdout", "test.jsonl")["found"]["leak"]) == leaks


def test_a_short_field_leaks_if_it_equals_a_whole_turn():
    six, five = sentence(6, 6), sentence(5, 5)
    write("test.jsonl", jsonl([chat(six, system=sentence("s", 40)), chat(five)]))
    records = [
        chat(text, sentence(at, 50), system=sentence("s", 40))
        for at, text in enumerate([six.upper() + "?", f"{six} more", five], 10)
    ]
    report = checked(records, "--holdout", "test.jsonl")
    assert list(report["found"]["leak"]) == [1]
    assert report["rules"]["leak"]["note"].startswith("1 held-out record too short")


def test_a_holdout_without_the_text_field_is_read_by_its_own():
    write("test.jsonl", jsonl(pairs(2)))
    records = [{"body": f"{pairs(2)[1]['question']} {pairs(2)[1]['answer']}"}]
    assert list(checked(records, "--text-field", "body", "--holdout", "test.jsonl")["found"]["leak"]) == [1]


def test_placeholders_are_told_from_short_answers():
    placeholders = ["[deleted]", "N/A", "Not Available", "#NAME?", "<noinput>", "No input.", "undefined", "@@"]
    placeholders += ["[No abstract available]", *["[image omitted]"] * 5]
    answers = [
        "5",
        "[1, 2, 3]",
        "No.",
        "No comment",
        "deleted",
        "None",
        ":)",
        "x[i]",
        *["[Music]"] * 4,
        *["(B)", "[a, b]"] * 5,
    ]
    assert list(checked(placeholders + answers)["found"]["placeholder"]) == list(range(1, len(placeholders) + 1))


def test_a_forbidden_match_is_shown_nowhere():
    records = [chat(f"write to ann@example.org cafÃ© {sentence(at)}", sentence(-at)) for at in range(1, 13)]
    records[0]["id"] = "ann@example.org"
    options = "--forbid", r"mail=\w+@\w+\.org", "--forbid", "refusal=(?i)as an AI"
    report = checked([*records, chat(sentence(0), "As an AI, no"), chat("aa", "bb")], *options)
    assert report["found"]["forbidden"] == dict.fromkeys(range(1, 13), "turn 1 matches mail") | {
        13: "turn 2 matches refusal"
    }
    assert not report["passed"]
    textvec("check", "a.jsonl", *options, "--save-baseline", "b.json")
    assert "example" not in json.dumps(report) + Path("b.json").read_text()
    assert checked(records)["rules"]["forbidden"]["status"] == "skipped"


def test_a_baseline_waives_no_later_pattern():
    records = ["aa bb", "cc dd"]
    textvec("check", write("a.jsonl", jsonl(records)), "--forbid", "x=aa", "--save-baseline", "b.json")
    assert checked(records, "--against", "b.json", "--forbid", "x=aa")["passed"]
    assert not checked(records, "--against", "b.json", "--forbid", "x=aa", "--forbid", "y=cc")["passed"]
    assert not checked(records, "--against", "b.json", "--forbid", "x=bb")["passed"]


@pytest.mark.parametrize("entry", ["x=(", "x=a*", "no name", "=a"])
def test_a_bad_pattern_stops_before_anything_is_read(entry):
    assert refusal("check", "absent.jsonl", "--forbid", entry).startswith("error: --forbid")


@pytest.mark.slow
def test_gsm8k_and_alpaca(corpora):
    def count(rule, *arguments):
        rules = textvec("check", *arguments, "--json", status=None).json["rules"]
        return next(each["count"] for each in rules if each["name"] == rule)

    gsm8k, alpaca = corpora / "dirty/gsm8k", corpora / "dirty/alpaca"
    assert count("leak", gsm8k / "with-model-answers.jsonl", "--holdout", gsm8k / "test.jsonl") == 1319
    assert count("leak", gsm8k / "train.jsonl", "--holdout", gsm8k / "test.jsonl") == 0
    system = "You are a patient tutor. Work through the problem one step at a time, and end with the number alone."
    for name in ("test", "train", "with-model-answers"):
        records = map(json.loads, (gsm8k / f"{name}.jsonl").read_bytes().splitlines())
        turns = [
            [turn["content"] for turn in each["messages"]] if "messages" in each else each.values() for each in records
        ]
        write(f"{name}.jsonl", jsonl([chat(*each, system=system) for each in turns]))
    assert [count("leak", f"{name}.jsonl", "--holdout", "test.jsonl") for name in ("with-model-answers", "train")] == [
        1319,
        0,
    ]
    report = checked((alpaca / "records.jsonl").read_text("utf-8"))
    found = report["found"]
    assert report["rules"]["empty"]["note"].startswith(f"input is empty in {2363 / 4055:.0%}")
    listed = json.loads((alpaca / "faulty-lines.json").read_text())
    placeholders = {*listed["placeholder input"], *listed["placeholder output"]}
    assert list(found["empty"]) == listed["empty output"]
    assert len(placeholders & found["placeholder"].keys()) >= 0.85 * max(len(placeholders), len(found["placeholder"]))

"""Each figure that the manual gives for `check`, with a corpus just on either side of it."""

import re

import pytest
from scipy import stats
from support import jsonl, write
from test_check import checked, flagged


def words(stem, number):
    return " ".join(f"{stem}w{at}" for at in range(number))


def unlike_texts(number, stem="t"):
    return [f"{stem}{at}" for at in range(number)]


def holding(passage, some, total):
    """Distinct texts, of which the first few end in the passage."""
    return [f"{text} {passage}" if at < some else text for at, text in enumerate(unlike_texts(total))]


def found(rule, corpus, *options):
    assert checked(corpus, *options)[rule]["status"] != "skipped"
    return flagged(rule)


def status_against(rule, batch, reference):
    """The reference gets other texts, so that the input is a batch and not the reference itself."""
    others = re.sub(rb"\b[tx](?=\d)", rb"r\g<0>", jsonl(reference))
    return checked(batch, "--against", write("r.jsonl", others))[rule]["status"]


@pytest.mark.parametrize(
    ("shared", "only_earlier", "only_later", "is_near"),
    [
        (4, 0, 1, True),  # 4 of 5
        (3, 0, 1, False),  # 3 of 4
        (80, 20, 0, True),  # 80 of 100
        (79, 20, 0, False),  # 79 of 99
        (800, 100, 100, True),  # 800 of 1,000
        (799, 100, 100, False),  # 799 of 999
    ],
)
def test_a_near_duplicate_or_a_leak_shares_four_fifths_of_the_runs(shared, only_earlier, only_later, is_near):
    start, endings = words("s", shared + 2), (words("e", only_earlier), words("l", only_later))
    earlier, later = (f"{start} {ending}" for ending in endings)
    # These make the endings' words the commonest, so that the search cannot rule the pair out by its rare words.
    others = [words(stem, 100).replace(" ", f" {gap} ") for stem in "el" for gap in ("aa", "bb", "cc")]
    assert found("near-duplicate", [earlier, later, *others]) == [1] * is_near
    # A longer text would leak anyway, by holding most of the other's eight-word runs.
    if shared < 10:
        assert found("leak", [later, *others], "--holdout", write("h.jsonl", jsonl([earlier]))) == [0] * is_near


def test_a_record_of_one_or_two_words_is_near_only_to_the_same_words():
    assert found("near-duplicate", ["aa", "aa bb", "aa bb cc", "bb aa", "AA!", "AA, bb!"]) == [4, 5]


@pytest.mark.parametrize(
    ("rule", "spoiled"), [("empty", ""), ("duplicate", "t0"), ("markup", "<b>x{}"), ("mojibake", "cafÃ© x{}")]
)
@pytest.mark.parametrize(("count", "status"), [(150, "warning"), (151, "failed")])
def test_a_rate_fails_over_one_and_a_half_times_the_references(rule, spoiled, count, status):
    batch, reference = (unlike_texts(200 - n) + [spoiled.format(at) for at in range(n)] for n in (count, 100))
    assert status_against(rule, batch, reference) == status


@pytest.mark.parametrize(("size", "chance", "status"), [(94, 0.001053, "warning"), (95, 0.000999, "failed")])
def test_a_rate_fails_only_if_its_chance_is_under_one_in_a_thousand(size, chance, status):
    assert stats.fisher_exact([[10, 90], [0, size]], "greater").pvalue == pytest.approx(chance, abs=5e-7)
    assert status_against("empty", unlike_texts(90) + [""] * 10, unlike_texts(size)) == status


@pytest.mark.parametrize(("empty", "status"), [(5, "warning"), (6, "failed")])
def test_a_share_may_reach_its_limit(empty, status):
    assert checked(unlike_texts(100 - empty) + [""] * empty, "--max", "empty=5%")["empty"]["status"] == status


def test_a_report_lists_ten_findings_and_the_file_all():
    assert len(checked(["aa", *[""] * 11])["empty"]["findings"]) == 10
    assert flagged("empty") == list(range(1, 12))


def test_an_odd_label_is_one_edit_away_and_not_two():
    labels = ["postive", "positiive", "pozitive", "opsitive", "postve", "pozitife", "opsitiev"] + ["positive"] * 20
    assert found("odd-label", [{"text": f"t{at}", "label": label} for at, label in enumerate(labels)]) == [0, 1, 2, 3]


def two_classes(inside, size, outside, other_size):
    """The word `great` is in the first few texts of each class."""
    classes = {"pos": holding("great", inside, size), "neg": holding("great", outside, other_size)}
    return [{"text": f"{label}{text}", "label": label} for label, texts in classes.items() for text in texts]


@pytest.mark.parametrize(
    ("inside", "size", "outside", "other_size", "gives_away"),
    [
        pytest.param(49, 50, 1, 100, True, id="49 of its 50 texts"),
        pytest.param(48, 50, 1, 100, False, id="48 of its 49 texts"),
        pytest.param(90, 100, 0, 100, True, id="nine tenths of the class"),
        pytest.param(90, 101, 0, 100, False, id="under nine tenths"),
        pytest.param(10, 10, 0, 100, True, id="ten texts"),
        pytest.param(9, 9, 0, 100, False, id="nine texts"),
        pytest.param(10, 10, 0, 13, True, id="a chance of 1 in 1,144,066"),  # 23 choose 10
        pytest.param(10, 10, 0, 12, False, id="a chance of 1 in 646,646"),  # 22 choose 10
    ],
)
def test_what_makes_a_word_a_giveaway(inside, size, outside, other_size, gives_away):
    assert found("giveaway", two_classes(inside, size, outside, other_size)) == list(range(inside)) * gives_away


@pytest.mark.parametrize(("size", "status"), [(100, "failed"), (101, "ok")])
def test_against_a_reference_a_quarter_of_the_class_is_enough(size, status):
    assert status_against("giveaway", two_classes(25, size, 0, 100), two_classes(0, 2000, 0, 2000)) == status


@pytest.mark.parametrize(("count", "status"), [(100, "warning"), (101, "failed")])
def test_a_giveaway_fails_over_ten_times_the_references_rate(count, status):
    assert status_against("giveaway", two_classes(count, 120, 0, 80), two_classes(5, 120, 5, 80)) == status


@pytest.mark.parametrize(
    ("common", "rare", "is_unfamiliar"),
    [
        pytest.param(25, 75, False, id="a third of three quarters"),
        pytest.param(25, 76, True, id="under a third"),
        pytest.param(0, 5, True, id="five words"),
        pytest.param(0, 4, False, id="four words"),
    ],
)
def test_what_makes_a_record_unfamiliar(common, rare, is_unfamiliar):
    usual = [f"{'the ' * 6}{words(text, 2)}" for text in unlike_texts(20)]  # three quarters are common words
    assert found("unfamiliar", ["the " * common + words("x", rare), *usual]) == [0] * is_unfamiliar


def test_the_thousand_commonest_words_are_familiar():
    """In the reference, 999 words are in twelve texts, `last` is in eleven, and `beyond` in ten."""
    reference = [f"{words('c', 999)} t{at} {'last' * (at < 11)} {'beyond' * (at < 10)}" for at in range(12)]
    assert found("unfamiliar", ["last " * 5, "beyond " * 5], "--against", write("r.jsonl", jsonl(reference))) == [1]


@pytest.mark.parametrize(
    ("length", "some", "total", "is_boilerplate"),
    [
        pytest.param(6, 10, 50, True, id="six words in ten texts"),
        pytest.param(5, 10, 50, False, id="five words"),
        pytest.param(6, 9, 50, False, id="nine texts"),
        pytest.param(6, 20, 1000, True, id="2%"),
        pytest.param(6, 20, 1001, False, id="under 2%"),
    ],
)
def test_what_makes_a_passage_boilerplate(length, some, total, is_boilerplate):
    assert found("boilerplate", holding(words("p", length), some, total)) == list(range(some)) * is_boilerplate


def test_copies_count_neither_for_boilerplate_nor_against_it():
    nine, ten = (holding(words("p", 6), some, 50) for some in (9, 10))
    assert found("boilerplate", nine + nine) == []
    assert found("boilerplate", ten + ["aa"] * 500) == list(range(10))


@pytest.mark.parametrize(("count", "status"), [(50, "warning"), (51, "failed")])
def test_boilerplate_fails_over_five_times_the_references_rate(count, status):
    batch, reference = (holding(words("p", 6), some, 100) for some in (count, 10))
    assert status_against("boilerplate", batch, reference) == status


def of_length(characters, number):
    return [f"{text:x<{characters}}" for text in unlike_texts(number)]


def finished(number):
    """Texts that end as sentences do, and make no pile."""
    return [f"{'y' * (300 + at)}." for at in range(number)]


@pytest.mark.parametrize(("count", "status"), [(4, "ok"), (5, "failed")])
def test_a_pile_has_five_texts(count, status):
    assert found("truncated", of_length(50, count) + finished(9)) == list(range(count)) * (status == "failed")
    # By themselves, four texts could also be chance. Against this reference they could not.
    reference = [text for characters in range(100, 200) for text in of_length(characters, 1)]
    assert status_against("truncated", of_length(50, count), reference) == status


@pytest.mark.parametrize("side", [-1, 1], ids=["shorter", "longer"])
@pytest.mark.parametrize(
    ("count", "distance", "is_pile"), [(80, 10, True), (79, 10, False), (60, 10, False), (60, 11, True)]
)
def test_a_pile_has_twice_the_mean_of_the_ten_lengths_on_its_fuller_side(count, distance, is_pile, side):
    """400 texts within ten lengths make a mean of 40. The 50 on the other side do not count."""
    corpus = of_length(50, count) + of_length(50 + side * distance, 400) + of_length(50 - side, 50) + finished(600)
    assert [row for row in found("truncated", corpus) if row < count] == list(range(count)) * is_pile


@pytest.mark.parametrize(("length", "is_pile"), [(29, False), (30, True)])
def test_a_pile_of_under_thirty_words_is_left_alone(length, is_pile):
    texts = [f"{words('x' * letters, length)}" for letters in range(1, 6)]  # no two have as many characters
    assert found("truncated", texts + finished(9)) == list(range(5)) * is_pile


@pytest.mark.parametrize(("ended", "is_cut"), [(2, True), (3, False)])
def test_a_pile_is_cut_if_a_twentieth_at_most_ends_as_a_sentence(ended, is_cut):
    pile = [text[:-1] + "." if at < ended else text for at, text in enumerate(of_length(50, 40))]
    assert bool(found("truncated", pile + finished(60))) == is_cut


def test_where_an_ellipsis_marks_the_cut_the_whole_texts_of_that_length_pass():
    cut = [text[:-3] + "..." for text in of_length(50, 60)]
    whole = [f"{'z' * at}{text}"[:characters] for characters in range(40, 61) for at, text in enumerate(["q" * 60] * 9)]
    assert found("truncated", cut + whole + finished(400)) == list(range(60))


@pytest.mark.parametrize(("inside", "is_cut"), [(10, True), (9, False)])
def test_a_pile_is_cut_if_a_third_ends_inside_a_word(inside, is_cut):
    pile = [f"{text} {'deliv' if at < inside else 'today'}" for at, text in enumerate(of_length(50, 30))]
    others = [f"{text} delivery" for text in finished(20)]
    assert found("truncated", pile + others) == list(range(30)) * is_cut


@pytest.mark.parametrize(
    ("before", "length", "after", "is_boilerplate"),
    [
        pytest.param(247, 6, 247, True, id="a text of 500 words"),
        pytest.param(247, 6, 248, False, id="a longer text"),
        pytest.param(94, 6, 500, True, id="among the first 100"),
        pytest.param(95, 6, 500, False, id="past the first 100"),
        pytest.param(500, 6, 94, True, id="among the last 100"),
        pytest.param(500, 6, 95, False, id="before the last 100"),
        pytest.param(300, 12, 300, True, id="twelve words"),
        pytest.param(300, 11, 300, False, id="eleven words"),
    ],
)
def test_boilerplate_in_a_long_text(before, length, after, is_boilerplate):
    texts = [f"{words(text, before)} {words('p', length)} {words(text + 'z', after)}" for text in unlike_texts(10)]
    assert found("boilerplate", texts) == list(range(10)) * is_boilerplate

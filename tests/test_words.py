import pytest
from support import jsonl, of_texts, refusal, terms_of, textvec, vocab_of, write


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("co\xadop co\u200dop می\u200cخواهم one\u200btwo", "", "coop coop میخواهم one two"),
        ("나 는 a é 猫 ꆈꌠ", "", "나 는 猫 ꆈ ꌠ"),
        ("東京に行く iPhone手机", "", "東京 に 行く iphone 手机"),
        ("ΟΔΟΣ.ΟΔΟΣ", "", "οδος οδος"),
        ("ILIK İyi", "--locale tr", "ılık iyi"),
        ("Big big", "--no-lowercase", "Big big"),
        ("won't won’t 'tis dogs'", "--keep-apostrophes", "won't won't tis dogs"),
        ("42 mp3 ٤٢ 3.14", "--drop-numbers", "mp3"),
        ("Sooooo good 1000", "--squeeze-repeats", "soo good 1000"),
        ("किताब น้ำ كَتَبَ", "--strip-accents", "किताब น้ำ كتب"),
        ("aa<br/>bb aa < bb > cc caf&eacute;", "--strip-html", "aa bb aa bb cc café"),
        ("<!-- no --><script>x<y; no</script>yes <me@host.org>", "--strip-html", "yes me host org"),
        ("@Ann #Fun! https://a.b/c?d=1. me@x.org", "--tokenizer tweet", "@ann #fun https://a.b/c?d=1 me org"),
        ("ok👍🏽👨‍👩‍👧 🇹🇭 ❤", "--tokenizer tweet", "ok 👍🏽 👨‍👩‍👧 🇹🇭 ❤"),
        ("A b.c\xa0d", "--tokenizer whitespace", "a b.c d"),
        ("Don't ÉTÉ a-b", "--tokenizer keras", "dont ÉtÉ ab"),
        ("Don't 1st ÉTÉ 42 a", "--tokenizer tm", "dont st été a"),
        ("книги книгами", "--stem russian", "книг книг"),
        ("tiny enormous " + "x" * 1001, "", "tiny enormous"),
    ],
)
def test_words_in_order(text, options, words):
    expected = words.split(" ")
    saved = of_texts([text], *options.split(), "--sequence", len(expected) + 1)
    assert [saved.terms[each - 2] for each in saved.members["sequences"][0] if each] == expected


def test_replacements_come_before_rules_and_stems():
    write("pairs.txt", "\ufeffYaaaaayy yay\r\n\r\nran\trunning\r\nu you\r\n")
    options = ["--replace", "pairs.txt", "--squeeze-repeats", "--stem", "english"]
    assert of_texts(["yaaaaaaaayy u ran runs"], *options).bags == [{"yay": 1, "you": 1, "run": 2}]


def test_length_counts_words_before_any_rule():
    vocabulary = vocab_of(
        ["a cat and the dog", "42 cats"], "--stop-words", "english", "--drop", "dog", "--drop-numbers"
    )
    assert vocabulary["tokens"] == 7
    assert vocabulary["dropped_tokens"] == {"min-length": 1, "drop-numbers": 1, "stop-words": 2, "drop": 1}


def test_n_grams_skip_dropped_words_and_stay_in_their_document():
    assert vocab_of(["aa the bb", "cc"], "--drop", "the", "--ngram-range", 2, 2)["terms"] == ["aa bb"]


def test_a_lone_surrogate_becomes_the_replacement_character():
    assert terms_of("a\ud800b", "--tokenizer", "whitespace") == ["a\ufffdb"]


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        (["--drop", "new york,cat"], "can never match, given the tokenizer, --min-length and --ngram-range: new york"),
        (["--stop-words", "english", "--ngram-range", 1, 2], "--always-keep cannot,never,no,nor,not"),
        ([], "--strip-html"),
    ],
)
def test_likely_mistakes_are_pointed_out(options, hint):
    assert hint in textvec("vocab", "-", *options, stdin=jsonl(["good<br />film"])).err


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--stem klingon", "english"),
        ("--stop-words klingon", "snowball"),
        ("--locale de", "tr, az"),
        ("--tokenizer spacy", "char_wb"),
        ("--token-pattern (", "Python's re"),
        ("--token-pattern (a)(b)", "(?:...)"),
        (r"--token-pattern \w*", "Use +"),
        ("--ngram-range 2 1", "MIN <= MAX"),
        ("--ngram-range 1 17", "<= 16"),
        ("--min-length 5 --max-length 4", "Lower the first"),
        ("--tokenizer char --stop-words english", "--stop-words has no effect with the char tokenizer"),
        ("--tokenizer tm --token-pattern a", "--tokenizer has no effect with --token-pattern"),
        ("--no-lowercase --locale tr", "--locale has no effect"),
        ("--replace pairs.txt", "pairs.txt:2"),
    ],
)
def test_bad_options_say_what_would_work(options, remedy):
    write("pairs.txt", "a b\nc\n")
    assert remedy in refusal("vocab", "-", *options.split(), stdin=jsonl(["some words"]))


@pytest.mark.parametrize(("name", "size"), [("english", 318), ("snowball", 174), ("nltk", 179), ("roman", 1000)])
def test_built_in_lists(name, size):
    assert len(set(textvec("stopwords", "--list", name).out.split())) == size

"""Small cases with answers worked by hand, and inputs on which other tools have given wrong ones."""

import numpy as np
import pytest
from support import SAMPLES, Saved, jsonl, of_texts, refusal, terms_of, textvec, vectorized, vocab_of, write

MOVIES, DOGS, PHRASES, SEQUENCE = (SAMPLES / f"{name}.jsonl" for name in ("movies", "dogs", "phrases", "sequence"))
KERAS = [SEQUENCE, "--tokenizer", "keras", "--max-features", 6, "--sequence", 8]


def test_min_df_counts_documents():
    saved = vectorized(MOVIES, "--min-df", 2)
    assert saved.terms == ["great", "movie", "the", "was"]
    assert saved.dense == [[1, 1, 1, 1], [0, 1, 1, 1], [2, 0, 0, 0]]
    assert len(vectorized(MOVIES).terms) == 8
    assert len(vectorized(MOVIES, "--min-length", 1).terms) == 9
    assert "--min-df 2 would keep some" in refusal("vectorize", MOVIES, "--min-df", 3)


def test_a_word_list_fixes_the_columns_and_their_distances():
    textvec("vectorize", DOGS, "--vocab", SAMPLES / "dogs-words.txt")
    assert ["".join(map(str, row)) for row in Saved("dogs.npz").dense] == ["111000", "111000", "100101", "001011"]

    def from_first(metric):
        found = textvec("similar", "dogs.npz", "--doc", 1, "--metric", metric, "--json").json["neighbours"]
        return {each["id"]: each["score"] for each in found}

    assert from_first("cosine") == pytest.approx({"2": 1, "3": 1 / 3, "4": 1 / 3})
    assert from_first("euclidean") == {"2": 0, "3": 2, "4": 2}


def test_columns_are_in_alphabetical_order():
    saved = vectorized(PHRASES)
    assert (len(saved.terms), saved.terms[0], saved.terms[13]) == (14, "ball", "towards")
    assert saved.matrix[0].indices.tolist() == [4, 10, 12]
    assert len(vectorized(PHRASES, "--stop-words", "nltk").terms) == 11


def test_a_sequence_in_each_form():
    ids = [2, 5, 3, 4, 2, 6, 3, 4]
    saved = vectorized(*KERAS)
    assert saved.terms == ["the", "was", "great", "movie", "plot", "acting"]
    assert saved.members["sequences"].tolist() == [ids]
    assert vectorized(*KERAS, "--sequence-as", "one-hot").dense == np.eye(8)[ids].tolist()
    assert vectorized(*KERAS, "--sequence-as", "multi-hot").dense == [[0, 0, 1, 1, 1, 1, 1, 0]]
    np.save("table.npy", table := np.arange(24.0).reshape(8, 3))
    embedded = vectorized(*KERAS, "--sequence-as", "embed", "--embeddings", "table.npy")
    assert embedded.members["sequences"].tolist() == [table[ids].tolist()]


@pytest.mark.parametrize(
    ("text", "options", "bag"),
    [
        ("किताब पानी", "", {"किताब": 1, "पानी": 1}),
        ("我爱北京", "", {"我": 1, "爱": 1, "北京": 1}),
        ("ฉันกินข้าว", "", {"ฉัน": 1, "กิน": 1, "ข้าว": 1}),
        ("об'єкт Об’єкт обʼєкт 'ясно' д'Артаньян", "", {"об'єкт": 3, "ясно": 1, "артаньян": 1}),
        ('צה"ל צה״ל "שלום" ג\'ירפה', "", {"צה״ל": 2, "שלום": 1, "ג׳ירפה": 1}),
        ("col·lecció ab·cd", "", {"col·lecció": 1, "ab": 1, "cd": 1}),
        ("Ինչո՞ւ ինչու", "", {"ինչու": 2}),
        ("об'єкт сім'я кіт", "--drop Об’єкт,сімʼя", {"кіт": 1}),
        ("İzmir izmir I\u0307zmir", "", {"izmir": 3}),
        ("résumé re\u0301sume\u0301", "", {"résumé": 2}),
        ("Acme™ がき かき 한국", "--strip-accents", {"acme": 1, "が": 1, "き": 1, "かき": 1, "한국": 1}),
        ("very does run", "--stem english --stop-words snowball", {"run": 1}),
        ("oil well shell", "--stop-words snowball", {"oil": 1, "well": 1, "shell": 1}),
        ("not good", "--stop-words english --always-keep not", {"not": 1, "good": 1}),
    ],
)
def test_words_that_other_tools_get_wrong(text, options, bag):
    assert of_texts([text], *options.split()).bags == [bag]


@pytest.mark.parametrize("options", [[], ["--keep-apostrophes"], ["--min-length", 1]])
def test_list_entries_are_normalized_like_the_text(options):
    write("stop.txt", "Oct\nisn't\nwe'll\n")
    assert terms_of("Oct isn't we’ll stay", "--stop-words", "stop.txt", *options) == ["stay"]


def test_shares_are_exact():
    texts = ["seven " * (number < 7) + "many " * (number < 29) for number in range(100)]
    assert vocab_of(texts, "--min-df", 0.07, "--max-df", 0.29)["terms"] == ["many", "seven"]


def test_ties_fall_by_term_or_by_first_appearance():
    words = [f"w{number:02}" for number in reversed(range(40))]
    assert terms_of(" ".join(words), "--max-features", 16) == sorted(words)[:16]
    assert terms_of(" ".join(words), "--max-features", 16, "--order", "frequency") == words[:16]


def test_only_short_words_blames_the_length():
    message = refusal("vocab", "-", stdin=jsonl(["1 2"]))
    assert "--min-length 1" in message
    assert "stop" not in message


def test_null_text_is_an_empty_row_and_a_warning():
    result = textvec("vectorize", "-", "-o", "-", stdin=b'{"text": "aa"}\n{"text": null}\n{"text": NaN}\n{"id": 4}\n')
    assert Saved(result.data).bags == [{"aa": 1}, {}, {}, {}]
    assert "warning: 3 records had no text" in result.err


def test_a_line_separator_does_not_end_a_record():
    assert vectorized("-", stdin='{"text": "aa\u2028bb\x85cc"}\n'.encode()).bags == [{"aa": 1, "bb": 1, "cc": 1}]


def test_hidden_files_are_not_documents():
    for name in ("b.txt", ".DS_Store", "a.txt"):
        write(f"c/{name}", "words")
    assert vectorized("c").ids == ["a.txt", "b.txt"]


def test_bad_bytes_are_named_with_their_offset():
    message = refusal("vectorize", write("c/menu.txt", b"caf\xe9").parent)
    assert all(part in message for part in ("c/menu.txt", "offset 3", "--encoding"))
    assert vectorized("c", "--encoding", "latin-1").terms == ["café"]


def test_test_words_never_become_columns():
    textvec("vectorize", "-", "--weight", "tfidf", "-o", "train.npz", stdin=jsonl(["aa"]))
    textvec("vectorize", "-", "--vocab", "train.vocab.json", "-o", "test.npz", stdin=jsonl(["bb"]))
    report = textvec("inspect", "test.npz", "--json").json["matrix"]
    assert (report["empty_rows"], report["unknown_rate"]) == (1, 1)
    assert Saved("test.npz").vocabulary == Saved("train.npz").vocabulary

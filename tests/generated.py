"""Text made to hurt: characters that change with their neighbours, and pieces at every key width."""

from hypothesis import strategies as st

_AWKWARD = [
    *"ΣİIıiσ'’.:<>=@#&_-1 \t\n\r\0\x1c\x85\xa0\xad\u0301\u0307\u0338\u200b\u200d\u2028‐—“…‧™éßǰ我北ะกが\u3099한ᄀ😀",
    *'бяב"”ʼl·ա\u055e\u05f4',
    *"ﬁＡ＇ｶﾞـﷺ\u3164",
    "\r\n",
]
_WORDS = ["the", "The", "a", "not", "runs", "running", "isn't", "<b>", "&amp;", "http://a.b/c", "sooo", "42"]
_WORDS += ["об'єкт", "Об’єкт", "б'\u200dя", 'צה"ל', "צה”ל", "col·lecció"]
_LENGTHS = [
    letters[:size] for letters in ("abcdefg" * 19, "ж" * 65) for size in (4, 7, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129)
]

awkward_text = st.lists(st.sampled_from([*_AWKWARD, *_WORDS, *_LENGTHS, *" " * 20]), max_size=40).map("".join)
any_text = awkward_text | st.text(max_size=30)
#: One plain text, so that some term is always left.
corpora = st.lists(any_text, max_size=6).map(lambda texts: [*texts, "plain words come right here"])

plain_corpora = st.lists(
    st.lists(
        st.sampled_from(["a", "an", "the", "not", "cat", "cats", "dog", "bird", "42", "elephant"]), max_size=9
    ).map(" ".join),
    min_size=2,
    max_size=8,
)

"""Times `textvec_cli.sklearn` and scikit-learn's own classes, in CPU seconds for the call alone.

With the arguments SIDE SETTING CALL INPUT, it prints one time, as run.py needs. With none, it runs both sides by turns,
requires equal matrices, and prints the table of docs/scikit-learn.md.
"""

import sys
from collections import Counter
from statistics import median
from time import process_time

import inputs
lazy from sklearn.feature_extraction import text

lazy import textvec_cli.sklearn

CALLS = ("fit_transform", "transform")
SOURCES = {"reviews": "reviews.txt", "short": "tweets.txt"}
ROUNDS = 3


def commonest(texts, number):
    return [word for word, _ in Counter(" ".join(texts[:1000]).lower().split()).most_common(number)]


#: The class and the options of each setting. An option that is a function here is worked out from the texts.
SETTINGS = {
    "count": ("CountVectorizer", {}),
    "tfidf": ("TfidfVectorizer", {}),
    "stop-name": ("TfidfVectorizer", {"stop_words": "english"}),
    "stop-list": ("TfidfVectorizer", {"stop_words": lambda _: sorted(text.ENGLISH_STOP_WORDS)[::2]}),
    "bigrams-min_df": ("TfidfVectorizer", {"ngram_range": (1, 2), "min_df": 5}),
    "bigrams-max_features": ("TfidfVectorizer", {"ngram_range": (1, 2), "max_features": 50_000}),
    "accents": ("TfidfVectorizer", {"strip_accents": "unicode", "token_pattern": r"\w{1,}"}),
    "char": ("TfidfVectorizer", {"analyzer": "char", "ngram_range": (2, 4), "max_features": 50_000}),
    "char_wb": ("TfidfVectorizer", {"analyzer": "char_wb", "ngram_range": (3, 5), "max_features": 50_000}),
    "vocabulary": ("CountVectorizer", {"vocabulary": lambda texts: commonest(texts, 5000)}),
    "hashing": ("HashingVectorizer", {}),
    "callable": ("TfidfVectorizer", {"tokenizer": lambda _: str.split, "token_pattern": None}),
    "one-text": ("TfidfVectorizer", {}),
}
_FEWER_CHARACTERS = {"char": 3_000_000, "char_wb": 3_000_000, "callable": 3_000_000, "one-text": 50_000}


def batches_for(setting, path):
    """The texts of each call. The slowest settings take only the first texts, and "one-text" takes one at a time."""
    with open(path, encoding="utf-8", newline="\n") as lines:
        texts = lines.readlines(_FEWER_CHARACTERS.get(setting, -1))
    return [[each] for each in texts] if setting == "one-text" else [texts]


def timed(side, setting, batches):
    """Makes each of the calls on each batch. Returns the seconds and the last matrix of each kind of call."""
    name, options = SETTINGS[setting]
    options = {key: value(batches[0]) if callable(value) else value for key, value in options.items()}
    vectorizer = getattr(textvec_cli.sklearn if side == "textvec" else text, name)(**options)
    results = {}
    for call in CALLS:
        start = process_time()
        for batch in batches:
            matrix = getattr(vectorizer, call)(batch)
        results[call] = process_time() - start, matrix
    return results


def cells(setting, source):
    batches, seconds = batches_for(setting, inputs.path(source)), {call: [] for call in CALLS}
    for _ in range(ROUNDS):
        ours, theirs = timed("textvec", setting, batches), timed("sklearn", setting, batches)
        for call in CALLS:
            (our_time, our_matrix), (their_time, their_matrix) = ours[call], theirs[call]
            if (our_matrix != their_matrix).nnz:
                sys.exit(f"{setting}: the matrices differ, so the times cannot be compared.")
            seconds[call].append((their_time / our_time, our_time))
    return ["**{:.1f}×** ({:.2f} s)".format(*map(median, zip(*rounds, strict=True))) for rounds in seconds.values()]


def main(arguments):
    if arguments:
        side, setting, call, path = arguments
        print(timed(side, setting, batches_for(setting, path))[call][0])
        return
    print("| setting |", " | ".join(f"{name}: `{call}`" for name in SOURCES for call in CALLS), "|")
    print("|---|--:|--:|--:|--:|")
    for setting in SETTINGS:
        row = [cell for source in SOURCES.values() for cell in cells(setting, source)]
        print(f"| {setting} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

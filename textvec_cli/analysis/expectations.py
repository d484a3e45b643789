"""The checks behind options such as `--expect-shape` and `--max-oov`. Each reports what it found, pass or fail."""

import re

from textvec_cli.errors import TextvecError, plural, some
from textvec_cli.model.amounts import parse_amount
from textvec_cli.model.matrix import Check
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.text.lists import loses_characters, term_of

_SIDE = re.compile(r"(?a)\*|(\d+)|(\d*)\.\.(\d*)")


def shape_check(expected: str, shape: tuple[int, ...]) -> Check:
    sides = [_SIDE.fullmatch(side) for side in re.split("[xX×]", re.sub(r"[\s,_]", "", expected))]
    ranges = [(int(side[1] or side[2] or 0), int(side[1] or side[3] or 2**63)) for side in sides if side]
    if len(ranges) < len(sides) or len(sides) not in (2, 3) or any(low > high for low, high in ranges):
        raise TextvecError(
            f"--expect-shape {expected} is not a shape. Write ROWSxCOLUMNS, each a number, LOW..HIGH or *, "
            "as in '25000x20000..30000'."
        )
    fits = len(ranges) == len(shape) and all(
        low <= side <= high for side, (low, high) in zip(shape, ranges, strict=True)
    )
    return Check(f"--expect-shape {expected}", fits, " x ".join(f"{side:,}" for side in shape))


def expected_term_check(word: str, vocabulary: Vocabulary, first_column: int) -> Check:
    index = _index_of(word, "--expect-term", vocabulary)
    found = "no column" if index is None else f"column {index + first_column:,}"
    return Check(f"--expect-term {word}", index is not None, found)


def forbidden_term_check(word: str, vocabulary: Vocabulary, first_column: int) -> Check:
    """Checks `--forbid-term`, which fails if the word has a column or is part of an n-gram that has one."""
    analyzer, name = vocabulary.analyzer, f"--forbid-term {word}"
    if (index := _index_of(word, "--forbid-term", vocabulary)) is not None:
        return Check(name, False, f"column {index + first_column:,}")
    term, edge = term_of(analyzer, word), analyzer.splitter.joiner or ""
    size = len(analyzer.words(word)) if edge else len(term)
    if not 0 < size <= analyzer.ngram_range[1]:
        raise TextvecError(
            f"{name} can never match: it is {plural(size, 'word' if edge else 'character')}, and a term has at most "
            f"{analyzer.ngram_range[1]}. Forbid its parts, or search the corpus itself."
        )
    for index, other in enumerate(vocabulary.terms):
        if edge + term + edge in edge + other + edge:
            return Check(name, False, f"column {index + first_column:,}, in {other}")
    return Check(name, True, "no column")


def _index_of(word: str, flag: str, vocabulary: Vocabulary) -> int | None:
    analyzer, column_of = vocabulary.analyzer, vocabulary.column_of
    if word not in column_of and loses_characters(analyzer, word):
        raise TextvecError(
            f"{flag} {word} can never match: the {analyzer.tokenizer} tokenizer makes "
            f"{some(analyzer.words(word)) or 'no word'} of it. Check those words, or search the corpus itself."
        )
    return column_of.get(term_of(analyzer, word), column_of.get(word))


def limit_check(flag: str, limit: str, found: int, total: int, noun: str) -> Check:
    """Checks that `found` is within `limit`, a count or a share of `total`. It fails if `total` is 0."""
    passed = found <= parse_amount(flag, limit, total)
    if not total:
        return Check(f"{flag} {limit}", False, f"no {noun} to judge")
    return Check(f"{flag} {limit}", passed, f"{found:,} of {total:,} {noun} ({found / max(total, 1):.2%})")


def same_vocabulary_check(embedded: Vocabulary, other: Vocabulary) -> Check:
    is_same = embedded.fingerprint == other.fingerprint
    found = embedded.fingerprint[:8] + ("" if is_same else f" in the matrix, {other.fingerprint[:8]} in the vocabulary")
    return Check("the two files belong together", is_same, f"fingerprint {found}")

"""`stopwords`: a stop list for a domain, derived from a corpus or a vocabulary."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.model.amounts import parse_amount
from textvec_cli.model.arrays import Array
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.tally import SHARE_SCALE, ranked, scores
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.looking import StopListOptions
from textvec_cli.options.vectorizing import Rules, TermOptions
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.build_analyzer import build_analyzer
from textvec_cli.pipeline.recipe.build_rules import column_rules
from textvec_cli.pipeline.recipe.word_lists import entries_of
from textvec_cli.pipeline.stages.fit import fit
from textvec_cli.pipeline.stages.transform import transform
from textvec_cli.tasks.vocab import fit_or_load, is_saved
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.entries import WordSet
from textvec_cli.text.lists import listed_words

_WINDOW_SIGMAS = 8


@dataclass
class StopWord:
    word: str
    score: float
    df: int
    tf: int
    document_share: float


@dataclass
class StopList:
    method: str
    documents: int
    words: list[StopWord]


def choose(
    vocabulary: Vocabulary,
    method: str,
    excepted: WordSet,
    top: int | None,
    min_df: str | None,
    bits: Array | None = None,
) -> StopList:
    """Returns a stop list of the `top` best words, or of all whose document frequency reaches `min_df`.

    For the information method, pass the result of `information` as `bits`.
    """
    vocabulary.require_statistics("stopwords")
    analyzer, terms, tally = vocabulary.analyzer, vocabulary.terms, vocabulary.tally
    if not analyzer.terms_are_words:
        raise TextvecError("A stop list holds words, and these terms are stems or characters. Use the corpus itself.")
    if bits is None:
        order = ranked(terms, tally, method)
        score = scores(tally, method) / (SHARE_SCALE * vocabulary.documents if method == "mean-share" else 1)
    else:
        order, score = np.abs(bits).argsort(kind="stable"), bits
    candidates = [index for index in order.tolist() if terms[index] not in excepted and " " not in terms[index]]
    if not candidates:
        raise TextvecError("No single word is left to choose from. Leave out --except, or use single-word terms.")
    if min_df is not None:
        bound, commonest = (
            math.ceil(parse_amount("--min-df", min_df, vocabulary.documents)),
            max(candidates, key=tally.df.item),
        )
        if (highest := int(tally.df[commonest])) < bound:
            raise TextvecError(
                f"--min-df {min_df} selects no word. The highest df is {highest:,} of {vocabulary.documents:,} "
                f"documents ({highest / vocabulary.documents:.1%}), for {terms[commonest]}. Lower it, or use --top."
            )
        candidates = [index for index in candidates if tally.df[index] >= bound]
    words = [
        StopWord(terms[at], float(score[at]), df := int(tally.df[at]), int(tally.tf[at]), df / vocabulary.documents)
        for at in candidates[:top]
    ]
    return StopList(method, vocabulary.documents, words)


def information(matrix: Matrix) -> Array:
    """How much each term tells about its document, in bits (Gerlach, Shi and Amaral, 2019).

    It is the entropy that a term's spread over the documents would have if all words were shuffled, less the
    entropy it has. With k of its n occurrences in a document, both are log n - sum(k log k) / n.
    """
    if matrix.documents < 2:
        raise TextvecError("--method information compares documents, and there is one. Try --lines, or --method tf.")
    observed = np.zeros(matrix.width)
    documents_by_length: Counter[int] = Counter()
    for block in matrix.blocks:
        counts = block.data.astype(np.float64)
        observed += np.bincount(block.indices, counts * np.log2(counts), matrix.width)
        documents_by_length.update(block.lengths.tolist())
    lengths, documents = np.array(sorted(documents_by_length.items())).T
    tf, tokens = matrix.vocabulary.tally.tf, matrix.vocabulary.tokens
    expected = np.array([_expected_k_log_k(int(total), lengths, tokens) @ documents for total in tf])
    bits: Array = (observed - expected) / tf
    return bits


def _expected_k_log_k(occurrences: int, lengths: Array, tokens: int) -> Array:
    """Returns E[k log2 k] for each document length, where k is a term's count in a document of shuffled tokens.

    k is hypergeometric: the document draws its tokens from a corpus of `tokens`, of which `occurrences` are the term.
    """
    mean = lengths * (occurrences / tokens)
    reach = _WINDOW_SIGMAS * (np.sqrt(mean) + 1)
    lowest = np.maximum(np.maximum(lengths + occurrences - tokens, 0), np.floor(mean - reach))
    k = lowest[:, None] + np.arange(int((mean + reach - lowest).max()) + 1)
    draws = lengths[:, None]
    # P(k + 1) / P(k), which is zero once k can grow no further.
    ratios = (
        np.maximum(occurrences - k, 0) * np.maximum(draws - k, 0) / ((k + 1) * (tokens - occurrences - draws + k + 1))
    )
    weights = np.ones_like(k)
    np.cumprod(ratios[:, :-1], axis=1, out=weights[:, 1:])
    expected: Array = (weights * k * np.log2(np.maximum(k, 1))).sum(axis=1) / weights.sum(axis=1)
    return expected


# Rare words tell little too, so only the most frequent are ranked by information.
_FEWEST_CANDIDATES, _CANDIDATES_PER_PLACE = 200, 3
_WORDS_PER_WILDCARD = 5


def derive_stop_list(job: Job, choice: StopListOptions, words: TermOptions) -> StopList:
    choice = choice.one_of("at_least", "top")
    top = choice.top if choice.at_least is None else None
    parse_amount("--min-df", choice.at_least or "1", 1)  # a bad value fails before the counting
    if choice.method == "information":
        return _by_information(job, choice, words, top)
    vocabulary = fit_or_load(job, words).vocabulary
    return choose(vocabulary, choice.method, _excepted(vocabulary.analyzer, choice), top, choice.at_least)


def _by_information(job: Job, choice: StopListOptions, words: TermOptions, top: int | None) -> StopList:
    if is_saved(job):
        raise TextvecError("--method information needs the documents themselves. Give the corpus, or use --method df.")
    analyzer = build_analyzer(words)
    excepted = _excepted(analyzer, choice)
    candidates = max(_FEWEST_CANDIDATES, _CANDIDATES_PER_PLACE * (top or 0))
    candidates += len(excepted.words) + _WORDS_PER_WILDCARD * len(excepted.prefixes)
    rules = Rules(max_features=str(candidates)) if top else Rules(min_df=choice.at_least)
    with open_corpus(job, analyzer) as run:
        scan = run.scan("rows")
        frequent = fit(scan, column_rules(rules, analyzer))
        bits = information(transform(scan, frequent, Weighting()))
    return choose(frequent, "information", excepted, top, choice.at_least, bits)


def _excepted(analyzer: Analyzer, choice: StopListOptions) -> WordSet:
    listed = listed_words(analyzer, entries_of("--except", choice.excepted))
    return WordSet(listed.words, listed.prefixes)

"""`phrases`: the pairs of words that stand together more often than chance would have them."""

from dataclasses import dataclass, replace

import numpy as np

from textvec_cli.analysis.keyness import g_squared
from textvec_cli.errors import TextvecError, warn
from textvec_cli.model.arrays import Array, taken
from textvec_cli.model.selection import NoTermsLeft
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.options.looking import PhraseOptions
from textvec_cli.options.vectorizing import Rules, TermOptions
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.build_analyzer import build_analyzer
from textvec_cli.pipeline.recipe.build_rules import column_rules
from textvec_cli.pipeline.stages.fit import fit


@dataclass
class Phrase:
    phrase: str
    count: int
    score: float


@dataclass
class Phrases:
    method: str
    documents: int
    words: int
    phrases: list[Phrase]


def best_phrases(counted: Vocabulary, method: str, top: int) -> Phrases:
    """`counted` has the pairs, and each of their words, in alphabetical order. That order settles ties."""
    terms, counts, total = counted.terms, counted.tally.tf.astype(np.float64), float(counted.tokens)
    columns = np.array([column for column, term in enumerate(terms) if " " in term], np.int64)
    column_of = {term: column for column, term in enumerate(terms) if " " not in term}
    words = " ".join(taken(terms, columns)).split(" ") if len(columns) else []
    word_counts = counts[np.fromiter(map(column_of.__getitem__, words), np.int64, len(words))]
    together, first, second = counts[columns], word_counts[::2], word_counts[1::2]
    scores = (_normalized_pmi if method == "npmi" else _likelihood_ratio)(together, first, second, total)
    # The ratio is high for words that avoid each other too.
    attracted = (together * total > first * second).nonzero()[0]
    best = attracted[(-scores[attracted]).argsort(kind="stable")[:top]]
    phrases = [Phrase(terms[columns[at]], int(together[at]), float(scores[at])) for at in best]
    return Phrases(method, counted.documents, counted.tokens, phrases)


def _likelihood_ratio(together: Array, first: Array, second: Array, total: float) -> Array:
    """Dunning's G², on the table of: both words, the first alone, the second alone, and neither."""
    observed = np.array([together, first - together, second - together, total - first - second + together])
    expected = np.array(
        [first * second, first * (total - second), (total - first) * second, (total - first) * (total - second)]
    )
    return g_squared(observed, expected / total)


def _normalized_pmi(together: Array, first: Array, second: Array, total: float) -> Array:
    """Bouma's measure: 0 by chance, and 1 if neither word occurs without the other."""
    scores: Array = np.log(together * total / (first * second)) / np.log(total / together)
    return scores


def find_phrases(job: Job, choice: PhraseOptions, words: TermOptions) -> Phrases:
    analyzer = build_analyzer(words)
    if analyzer.splitter.joiner != " ":
        raise TextvecError(f"Phrases are made of words, and --tokenizer {analyzer.tokenizer} gives characters.")
    if analyzer.has_base_forms:
        warn("These phrases are in base forms, but --phrases matches words as they are written.")
    analyzer = replace(analyzer, ngram_range=(1, 2), ngram_breaks=True)
    rules = column_rules(Rules(min_tf=choice.at_least), analyzer)  # a word occurs at least as often as its pairs
    with open_corpus(job, analyzer) as run:
        scan = run.scan("statistics")
        try:
            return best_phrases(fit(scan, rules), choice.method, choice.top)
        except NoTermsLeft:
            return Phrases(choice.method, scan.documents, scan.tokens, [])

"""Deriving a stop list from a corpus or a vocabulary."""

from textvec_cli.analysis import stopwords
from textvec_cli.analysis.stopwords import StopList
from textvec_cli.errors import TextvecError
from textvec_cli.model.amounts import parse_amount
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.analysis import StopListOptions
from textvec_cli.options.rules import Rules
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.pipeline.build_analyzer import build_analyzer
from textvec_cli.pipeline.build_rules import column_rules
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.fit import fit
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.transform import transform
from textvec_cli.pipeline.word_lists import entries_of
from textvec_cli.tasks.count import fit_or_load, is_saved
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.lists import listed_words
from textvec_cli.text.word_set import WordSet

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
    return stopwords.choose(vocabulary, choice.method, _excepted(vocabulary.analyzer, choice), top, choice.at_least)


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
        frequent = fit(scan, column_rules(rules, analyzer), run)
        bits = stopwords.information(transform(scan, frequent, Weighting(), run))
    return stopwords.choose(frequent, "information", excepted, top, choice.at_least, bits)


def _excepted(analyzer: Analyzer, choice: StopListOptions) -> WordSet:
    listed = listed_words(analyzer, entries_of("--except", choice.excepted))
    return WordSet(listed.words, listed.prefixes)

"""Finding the phrases of a corpus."""

from dataclasses import replace

from textvec_cli.analysis.collocations import Phrases, best_phrases
from textvec_cli.errors import TextvecError, warn
from textvec_cli.model.selection import NoTermsLeft
from textvec_cli.options.context import PhraseOptions
from textvec_cli.options.rules import Rules
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.pipeline.build_analyzer import build_analyzer
from textvec_cli.pipeline.build_rules import column_rules
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.fit import fit
from textvec_cli.pipeline.job import Job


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
            return best_phrases(fit(scan, rules, run), choice.method, choice.top)
        except NoTermsLeft:
            return Phrases(choice.method, scan.documents, scan.tokens, [])

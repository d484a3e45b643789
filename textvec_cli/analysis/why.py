"""Why a word has a column, or has none."""

from bisect import bisect_left
from dataclasses import dataclass, replace

from textvec_cli.errors import plural
from textvec_cli.model.arrays import sizes_of
from textvec_cli.model.column_rules import Bound, RankRule, Rule, SpellingRule, protecting
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.tally import Tally
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.text.analyzer import LONGEST_NGRAM, Analyzer
from textvec_cli.text.lists import term_of

_NEIGHBOURS = 3
_FIRST_DOCUMENTS = 5


@dataclass
class Occurrences:
    df: int
    tf: int
    first_documents: list[str]


@dataclass
class Why:
    word: str
    term: str
    reason: str
    rule: str | None = None
    column: int | None = None
    df: int | None = None
    tf: int | None = None
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    corpus: Occurrences | None = None


def probe_for(word: str, vocabulary: Vocabulary) -> Vocabulary:
    """A vocabulary of this word alone, with any rule against it lifted, to count it in a corpus."""
    analyzer = replace(vocabulary.analyzer, order="alpha", dictionary=())
    if analyzer.splitter.joiner == " ":
        words = analyzer.joined_words(word)
        if rejected := analyzer.rejected_in(word):
            analyzer = replace(analyzer, always_keep=(*analyzer.always_keep, *rejected), stem=None, lemmatize=None)
        size = min(max(len(words), 1), LONGEST_NGRAM)
        analyzer = replace(analyzer, ngram_range=(size, size))
    return Vocabulary(analyzer, [term_of(analyzer, word)], Tally.zeros(1), 0, 0)


def occurrences_in(matrix: Matrix) -> Occurrences:
    """Counts a word's occurrences, given the one-column matrix that was made with `probe_for`'s vocabulary."""
    rows = sizes_of(matrix.rows.indptr).nonzero()[0]
    return Occurrences(len(rows), int(matrix.rows.data.sum()), [matrix.ids[row] for row in rows[:_FIRST_DOCUMENTS]])


def explain(word: str, vocabulary: Vocabulary, corpus: Occurrences | None = None, first_column: int = 0) -> Why:
    analyzer, terms = vocabulary.analyzer, vocabulary.terms
    if analyzer.dictionary and word not in vocabulary.column_of:
        return _in_dictionary(word, vocabulary, corpus)
    term = word if analyzer.dictionary else term_of(analyzer, word)
    if term not in vocabulary.column_of and word in vocabulary.column_of:
        term = word  # the user may have typed a stem, which stemming again could change
    words = analyzer.joined_words(word) if analyzer.splitter.joiner == " " else []
    rejected = {} if analyzer.dictionary or not words else analyzer.rejected_in(word)
    if term in vocabulary.column_of and not rejected:
        index = vocabulary.column_of[term]
        df, tf = (
            int(counts[index]) if vocabulary.documents else None
            for counts in (vocabulary.tally.df, vocabulary.tally.tf)
        )
        before, after = terms[max(index - _NEIGHBOURS, 0) : index], terms[index + 1 : index + 1 + _NEIGHBOURS]
        return Why(
            word,
            term,
            "it has a column" + _how_it_came(words, term, analyzer),
            None,
            index + first_column,
            df,
            tf,
            (*before,),
            (*after,),
            corpus,
        )

    rule = None
    if rejected:
        (dropped, rule), term = next(iter(rejected.items())), " ".join(words)
        limit = {"min-length": f" {analyzer.min_length}", "max-length": f" {analyzer.max_length}"}.get(rule, "")
        reason = f"{dropped} is dropped by --{rule}{limit}"
    elif analyzer.splitter.joiner == " " and len(words) not in analyzer.ngram_sizes:
        shortest, longest = analyzer.ngram_range
        reason = f"the {analyzer.tokenizer} tokenizer finds {plural(len(words), 'word')} in it"
        reason += f", and terms have --ngram-range {shortest} {longest}" if words else ""
    elif analyzer.splitter.joiner != " " and term not in analyzer.terms(term):
        reason = "it is not a run of {} to {} characters that the tokenizer gives".format(*analyzer.ngram_range)
    elif analyzer.ngram_breaks and term not in analyzer.terms(word):
        rule, reason = "ngram-breaks", "it holds a break, which --ngram-breaks lets no n-gram cross"
    elif culprit := _column_rule_against(term, vocabulary, corpus):
        rule, reason = culprit.rule, f"dropped by {culprit}"
    else:
        reason = _likely_reason(term, vocabulary, corpus)
    in_order = sorted(terms)
    place = bisect_left(in_order, term)
    before, after = in_order[max(place - _NEIGHBOURS, 0) : place], in_order[place : place + _NEIGHBOURS]
    return Why(word, term, reason, rule, before=(*before,), after=(*after,), corpus=corpus)


def _how_it_came(words: list[str], term: str, analyzer: Analyzer) -> str:
    ways = {
        "it is a category of --dictionary": analyzer.dictionary,
        "--phrases makes it one word": not set(analyzer.joined_phrases).isdisjoint(words),
        "--keep-hyphens makes it one word": analyzer.keep_hyphens and "-" in term,
        f"--lemmatize makes it {term}": analyzer.lemmatize and " ".join(words) != term,
    }
    return "".join(f"; {way}" for way, applies in ways.items() if applies)


def _in_dictionary(word: str, vocabulary: Vocabulary, corpus: Occurrences | None) -> Why:
    analyzer = vocabulary.analyzer
    words = analyzer.words(word)
    if categories := list(dict.fromkeys(analyzer.terms(word))):
        rule, reason = None, f"--dictionary counts it in {', '.join(categories)}"
    elif rejected := analyzer.rejected_in(word):
        dropped, rule = next(iter(rejected.items()))
        reason = f"{dropped} is dropped by --{rule}"
    else:
        rule, reason = "dictionary", "no entry of --dictionary matches it"
    return Why(word, " ".join(words), reason, rule, corpus=corpus)


def _column_rule_against(term: str, vocabulary: Vocabulary, corpus: Occurrences | None) -> Rule | None:
    analyzer = protecting(vocabulary.analyzer, vocabulary.filters)
    for rule in vocabulary.filters:
        if term in rule.terms or (isinstance(rule, SpellingRule) and rule.dropped_among([term], analyzer)):
            return rule
        if corpus is None or not (corpus.df and rule.drops_rare_terms):
            continue
        if isinstance(rule, Bound) and rule.fails(getattr(corpus, rule.statistic)):
            return rule
        if isinstance(rule, RankRule) and rule.dropped and _ranks_too_low(corpus, rule, vocabulary):
            return rule
    return None


def _ranks_too_low(corpus: Occurrences, rule: Rule, vocabulary: Vocabulary) -> bool:
    if rule.rank_by not in ("tf", "df") or rule is vocabulary.filters[-1]:
        return True
    return bool(getattr(corpus, rule.rank_by) <= vocabulary.tally.columns()[rule.rank_by].min())


def _likely_reason(term: str, vocabulary: Vocabulary, corpus: Occurrences | None) -> str:
    if not vocabulary.documents:
        return "it is not on the word list"
    if corpus is not None:
        return "it passes every rule, so the vocabulary is from another corpus" if corpus.df else "unseen"
    # Rare terms are not stored, since they are often names and addresses.
    against_rare = [
        f"{'under' if isinstance(rule, Bound) else 'outside'} {rule.rule} {rule.value}"
        for rule in vocabulary.filters
        if rule.dropped and rule.drops_rare_terms
    ]
    analyzer = vocabulary.analyzer
    at_breaks = ["seen only across a break, under --ngram-breaks"] * (analyzer.ngram_breaks and " " in term)
    return ", or ".join(["unseen", *at_breaks, *against_rare])

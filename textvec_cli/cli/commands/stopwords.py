from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import PATH, choice, defines, option, whole_number
from textvec_cli.errors import TextvecError, plural
from textvec_cli.model.choices import RANKINGS
from textvec_cli.pipeline.settings import Settings
from textvec_cli.text.word_set import WordSet

if TYPE_CHECKING:
    from textvec_cli.analysis.stopwords import StopList
    from textvec_cli.cli.terminal import Table
    from textvec_cli.corpus.sources import Source
    from textvec_cli.text.analyzer import Analyzer

_DEFAULT_TOP = 25
# Rare words tell little too, so only the most frequent are ranked by information.
_FEWEST_CANDIDATES, _CANDIDATES_PER_PLACE = 200, 3
_WORDS_PER_WILDCARD = 5

_CHOICE = [
    choice("--method", (*RANKINGS, "information"), "Rank by tf (default), mean-share, df or information."),
    option("--top", "K", f"Take the K best (default: {_DEFAULT_TOP}).", whole_number()),
    option("--min-df", "X", "Or take all in at least X documents, as in 85%.", name="at_least"),
    option("--except", "LIST", "Pass over the words of this list; repeatable.", PATH, "except_", multiple=True),
    option("--list", "NAME", "Print a built-in list instead."),
]


@defines(
    "stopwords",
    "[INPUT]...",
    {
        "Choosing": _CHOICE,
        "Output": [options.OUTPUT, options.JSON, options.QUIET],
        "Words": [*options.SPELLING, *options.LENGTH_RULES],
        "Reading": options.READING,
    },
)
def command(sources: list[Source], settings: Settings) -> None:
    """Write a stop list, a word a line, for --stop-words.

    INPUT is a corpus, a vocabulary or a matrix.

    Examples:
        textvec stopwords corpus/ --except english --top 10 -o domain.txt
        textvec stopwords corpus/ --method information
        textvec stopwords --list snowball
    """
    from textvec_cli.cli import steps
    from textvec_cli.cli.terminal import show_json, write_printably
    from textvec_cli.storage.atomic import write_outputs
    from textvec_cli.text.lists import as_entry

    if bool(sources) == (settings["list"] is not None):
        raise TextvecError("Give a corpus or a vocabulary to derive a list from, or else --list NAME.")
    report: StopList | list[str] = _derived(sources, settings) if sources else _built_in(settings)
    words = report if isinstance(report, list) else [each.word for each in report.words]
    data = "".join(f"{as_entry(word)}\n" for word in words).encode()
    if settings["json"]:
        if settings["output"] not in (None, "-"):
            write_outputs([(settings["output"], partial(write_printably, lambda file: file.write(data)))])
        show_json(report)
    elif isinstance(report, list):
        write_outputs([(settings.get("output", "-"), lambda file: file.write(data))])
    else:
        title = f"{plural(len(words), 'stop word')} by {report.method}, from {plural(report.documents, 'document')}"
        steps.deliver(lambda file: file.write(data), title, [_scores(report)], settings, "stop.txt")


def _built_in(settings: Settings) -> list[str]:
    from textvec_cli.text import lists
    from textvec_cli.text.analyzer import require_choice

    settings.without(settings.typed.keys() - {"list", "output", "json", "quiet", "config", "no_config"}, "with --list")
    require_choice("--list", settings["list"], lists.built_in_names())
    return lists.built_in(settings["list"])


def _derived(sources: list[Source], settings: Settings) -> StopList:
    from textvec_cli.analysis import stopwords
    from textvec_cli.cli import steps
    from textvec_cli.model.amounts import parse_amount

    if "top" in settings.typed and "at_least" in settings.typed:
        raise TextvecError("--top has no effect with --min-df. Leave one out.")
    settings = settings.one_of("at_least", "top")
    method, min_df = settings.get("method", "tf"), settings["at_least"]
    top = settings.get("top", _DEFAULT_TOP) if min_df is None else None
    parse_amount("--min-df", min_df or "1", 1)
    if method == "information":
        return _by_information(sources, settings, top)
    vocabulary, _ = steps.fit_or_load(sources, settings)
    return stopwords.choose(vocabulary, method, _excepted(vocabulary.analyzer, settings), top, min_df)


def _by_information(sources: list[Source], settings: Settings, top: int | None) -> StopList:
    from textvec_cli.analysis import stopwords
    from textvec_cli.cli import steps
    from textvec_cli.model.rules import Rule
    from textvec_cli.model.weighting import Weighting
    from textvec_cli.pipeline.fit import fit
    from textvec_cli.pipeline.text_options import build_analyzer
    from textvec_cli.pipeline.transform import transform

    if steps.is_saved(sources):
        raise TextvecError("--method information needs the documents themselves. Give the corpus, or use --method df.")
    analyzer = build_analyzer(settings)
    excepted = _excepted(analyzer, settings)
    candidates = (
        max(_FEWEST_CANDIDATES, _CANDIDATES_PER_PLACE * (top or 0))
        + len(excepted.words)
        + _WORDS_PER_WILDCARD * len(excepted.prefixes)
    )
    rule = Rule("max-features", str(candidates), candidates, "tf") if top else Rule("min-df", settings["at_least"])
    with steps.reading_corpus(sources, settings, analyzer) as run:
        scan = run.scan("rows")
        frequent = fit(scan, [rule], run)
        bits = stopwords.information(transform(scan, frequent, Weighting(), run))
    return stopwords.choose(frequent, "information", excepted, top, settings["at_least"], bits)


def _excepted(analyzer: Analyzer, settings: Settings) -> WordSet:
    from textvec_cli.pipeline.word_lists import entries_of
    from textvec_cli.text.lists import listed_words

    listed = listed_words(analyzer, entries_of("--except", settings.get("except_", ())))
    return WordSet(listed.words, listed.prefixes)


def _scores(report: StopList) -> Table:
    from textvec_cli.cli.terminal import Table

    extra = {"mean-share": ("mean share", ".3%"), "information": ("bits", ".4f")}.get(report.method)
    rows = [
        (
            each.word,
            f"{each.tf:,}",
            f"{each.df:,}",
            f"{each.df / report.documents:.1%}",
            *([format(each.score, extra[1])] if extra else []),
        )
        for each in report.words
    ]
    header = ("word", "tf", "df", "of documents", *(extra or ())[:1])
    return Table(header, rows, "<" + ">" * (len(header) - 1))

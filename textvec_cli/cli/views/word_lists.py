"""Stop lists and lists of phrases: an entry a line, with a table of their scores."""

from textvec_cli.analysis.collocations import Phrases
from textvec_cli.analysis.stopwords import StopList
from textvec_cli.cli.delivery import deliver, list_writer
from textvec_cli.cli.terminal import Table, show_json
from textvec_cli.errors import plural
from textvec_cli.options.output import Report
from textvec_cli.storage.atomic import write_outputs

_PHRASES_SHOWN = 100


def present_stop_list(report: StopList | list[str], path: str | None, output: Report) -> None:
    """A plain list is a built-in one, which has no scores."""
    words = report if isinstance(report, list) else [each.word for each in report.words]
    if output.json:
        _as_json(report, words, path)
    elif isinstance(report, list):
        write_outputs([(path or "-", list_writer(words))])
    else:
        title = f"{plural(len(words), 'stop word')} by {report.method}, from {plural(report.documents, 'document')}"
        deliver(list_writer(words), path, title, [_scores(report)], output, "stop.txt")


def present_phrases(report: Phrases, path: str | None, output: Report) -> None:
    phrases = [each.phrase for each in report.phrases]
    if output.json:
        _as_json(report, phrases, path)
        return
    title = f"{plural(len(phrases), 'phrase')} by {report.method}, from {plural(report.documents, 'document')}"
    digits = 1 if report.method == "llr" else 3
    rows = [(each.phrase, f"{each.count:,}", f"{each.score:,.{digits}f}") for each in report.phrases[:_PHRASES_SHOWN]]
    rows += [(f"and {len(phrases) - len(rows):,} more", "", "")] * (len(phrases) > len(rows))
    scores = Table(("phrase", "count", report.method), rows, "<>>")
    hint = Table((), [("No pair is frequent enough. Lower --min-tf.",)], "<")
    deliver(list_writer(phrases), path, title, [scores if rows else hint], output, "phrases.txt")


def _as_json(report: object, entries: list[str], path: str | None) -> None:
    if path and path != "-":
        write_outputs([(path, list_writer(entries))])
    show_json(report)


def _scores(report: StopList) -> Table:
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

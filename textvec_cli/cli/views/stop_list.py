"""A stop list as a word a line, and as a table of its scores."""

from textvec_cli.analysis.stopwords import StopList
from textvec_cli.cli.delivery import deliver, list_writer
from textvec_cli.cli.terminal import Table, show_json
from textvec_cli.errors import plural
from textvec_cli.options.output import Report
from textvec_cli.storage.atomic import write_outputs


def present(report: StopList | list[str], path: str | None, output: Report) -> None:
    """A plain list is a built-in one, which has no scores."""
    words = report if isinstance(report, list) else [each.word for each in report.words]
    if output.json:
        if path and path != "-":
            write_outputs([(path, list_writer(words))])
        show_json(report)
    elif isinstance(report, list):
        write_outputs([(path or "-", list_writer(words))])
    else:
        title = f"{plural(len(words), 'stop word')} by {report.method}, from {plural(report.documents, 'document')}"
        deliver(list_writer(words), path, title, [_scores(report)], output, "stop.txt")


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

"""`textvec evaluate`: its options, and its table of scores."""

from __future__ import annotations

from textvec_cli.cli import tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.tables import Column, DataTable
from textvec_cli.cli.terminal import Facts, Heading, Table
from textvec_cli.errors import plural
from textvec_cli.options.looking import EvaluateOptions
from textvec_cli.options.output import TableReport
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.evaluate import Evaluation, evaluate_files


@defines("MATRIX...", ("test", "folds", "json"))
def command(job: Job, options: EvaluateOptions, report: TableReport) -> None:
    """Tell whether a filter helps: the held-out accuracy of logistic regression on each labelled matrix.

    Examples:
        textvec evaluate plain.npz filtered.npz
        textvec evaluate train.npz --test test.npz
    """
    report = tables.settled(report)
    job.require_safe_outputs()
    present(evaluate_files(job, options), report)


_COLUMNS = (
    Column("file", "matrix"),
    Column("accuracy", "accuracy", ".3f"),
    Column("spread", "spread", ".3f"),
    Column("macro_f1", "macro-F1", ".3f"),
    Column("columns", "columns", ","),
    *map(Column, ("file_bytes", "macro_f1_spread", "difference", "within_spread")),
)


def present(report: Evaluation, output: TableReport) -> None:
    method = f"{report.folds} folds of {report.rows:,} rows" if report.folds else f"{report.rows:,} test rows"
    title, scores = Heading(f"Logistic regression on {method}, {report.classes} classes"), _scores(report)
    values = [*(column.values(report.scores) for column in _COLUMNS), [report.majority_accuracy] * len(report.scores)]
    table = DataTable.of_batches([*(column.name for column in _COLUMNS), "majority_accuracy"], [values])
    notes = _notes(report)
    tables.report(report, table, title, [scores, notes], output, notes.rows, essentials=[scores])


def _scores(report: Evaluation) -> Table:
    header, rows, align = tables.shown(_COLUMNS, report.scores)
    sizes = ("" if score.file_bytes is None else f"{score.file_bytes / 1e6:,.2f} MB" for score in report.scores)
    rows = [(*row, size) for row, size in zip(rows, sizes, strict=True)]
    baseline = ("(majority class)", f"{report.majority_accuracy:.3f}", "", "", "", "")
    return Table([*header, "size"], [*rows, baseline], f"{align}>")


def _notes(report: Evaluation) -> Facts:
    first = report.scores[0].file
    notes = [
        (
            score.file,
            f"{score.difference:+.3f} against {first}, {'within' if score.within_spread else 'beyond'} the spread",
        )
        for score in report.scores[1:]
    ]
    if report.folds is None:
        return Facts([*notes, ("spread", "the standard error of the accuracy")])
    caveat = "the folds share a vocabulary fitted on all rows; for a clean score, split with --part and use --test"
    return Facts([*notes, ("spread", f"the standard deviation over {plural(report.folds, 'fold')}"), ("note", caveat)])

"""`textvec evaluate`: its options, and its table of scores."""

from __future__ import annotations

from textvec_cli.cli import summaries
from textvec_cli.cli.command import defines
from textvec_cli.cli.terminal import Facts, Heading, Table
from textvec_cli.errors import plural
from textvec_cli.options.looking import EvaluateOptions
from textvec_cli.options.output import Report
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.evaluate import Evaluation, evaluate_files


@defines("MATRIX...", ("test", "folds", "json"))
def command(job: Job, options: EvaluateOptions, report: Report) -> None:
    """Tell whether a filter helps: the held-out accuracy of logistic regression on each labelled matrix.

    Examples:
        textvec evaluate plain.npz filtered.npz
        textvec evaluate train.npz --test test.npz
    """
    present(evaluate_files(job, options), report)


def present(report: Evaluation, output: Report) -> None:
    method = f"{report.folds} folds of {report.rows:,} rows" if report.folds else f"{report.rows:,} test rows"
    title, table = Heading(f"Logistic regression on {method}, {report.classes} classes"), _table(report)
    summaries.report(report, [title, table, _notes(report)], output, essentials=[table])


def _table(report: Evaluation) -> Table:
    rows = [
        (
            score.file,
            f"{score.accuracy:.3f}",
            f"{score.spread:.3f}",
            f"{score.macro_f1:.3f}",
            f"{score.columns:,}",
            "" if score.file_bytes is None else f"{score.file_bytes / 1e6:,.2f} MB",
        )
        for score in report.scores
    ]
    baseline = ("(majority class)", f"{report.majority_accuracy:.3f}", "", "", "", "")
    return Table(("matrix", "accuracy", "spread", "macro-F1", "columns", "size"), [*rows, baseline], "<>>>>>")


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

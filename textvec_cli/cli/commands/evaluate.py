from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import PATH, defines, option, whole_number
from textvec_cli.errors import TextvecError, plural
from textvec_cli.pipeline.settings import Settings

if TYPE_CHECKING:
    from textvec_cli.analysis.evaluation import Evaluation
    from textvec_cli.cli.terminal import Facts, Table
    from textvec_cli.corpus.sources import Source

_HOLDING_OUT = [
    option(
        "--test", "MATRIX", "Score on this held-out matrix; give one for each MATRIX, in order.", PATH, multiple=True
    ),
    option("--folds", "K", "Without --test, cross-validate (default: 5).", whole_number(2)),
    option("--seed", "N", "Seed of the folds (default: 0).", whole_number(0)),
]


@defines("evaluate", "MATRIX...", {"Holding out": _HOLDING_OUT, "Output": [options.JSON, options.QUIET]})
def command(sources: list[Source], settings: Settings) -> None:
    """Tell whether a filter helps: the held-out accuracy of logistic regression on each labelled matrix.

    Examples:
        textvec evaluate plain.npz filtered.npz
        textvec evaluate train.npz --test test.npz
    """
    from textvec_cli.analysis.evaluation import Candidate, evaluate
    from textvec_cli.cli import summaries
    from textvec_cli.cli.progress import progress_bar
    from textvec_cli.cli.terminal import Heading
    from textvec_cli.corpus.sources import Source
    from textvec_cli.pipeline.inputs import load_matrix

    tests = list(map(Source, settings.get("test", ())))
    if tests:
        settings = settings.without(["folds", "seed"], "with --test")
        if len(tests) != len(sources):
            raise TextvecError(
                "Each matrix needs a --test of its own, made with its vocabulary. Give them in the same order."
            )
    candidates, held_out = (
        [Candidate(str(each), load_matrix(each), each.size) for each in group] for group in (sources, tests)
    )
    folds = settings.get("folds", 5)
    with progress_bar(settings) as progress:
        fits = len(sources) * (1 if tests else folds)
        report = evaluate(
            candidates, held_out, folds, settings.get("seed", 0), lambda done: progress("Fitting", done, lambda: fits)
        )
    method = f"{report.folds} folds of {report.rows:,} rows" if report.folds else f"{report.rows:,} test rows"
    title, table = Heading(f"Logistic regression on {method}, {report.classes} classes"), _table(report)
    summaries.report(report, [title, table, _notes(report)], settings, essentials=[table])


def _table(report: Evaluation) -> Table:
    from textvec_cli.cli.terminal import Table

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
    from textvec_cli.cli.terminal import Facts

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

"""`textvec compare`: its options, and a comparison as facts, the words that moved most, and the checks."""

from __future__ import annotations

from textvec_cli.cli import tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.summaries import Fact, check_blocks, listed
from textvec_cli.cli.tables import Column, DataTable
from textvec_cli.cli.terminal import Facts, Heading
from textvec_cli.errors import plural
from textvec_cli.options.looking import CompareOptions
from textvec_cli.options.output import TableReport
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.compare import Change, Comparison, compare_files, unknown_words


@defines("A B", ("new_only", "max_oov", "max_drift", "max_overlap", "json"))
def command(job: Job, options: CompareOptions, report: TableReport) -> int:
    """Compare two vocabularies or two matrices: terms gained and lost, unknown words, drift, and texts of B
    that are also in A.

    Examples:
        textvec compare train.npz test.npz --max-overlap 0
        textvec compare old.npz new.npz --new-only --max-drift 0.1
        textvec compare old.npz new.npz --top 100 -o moved.tsv
    """
    report = tables.settled(report)
    job.require_safe_outputs()
    result = compare_files(job, options)
    facts = _facts(result, options.new_only and result.overlap is not None)
    moved = [tables.shown(_COLUMNS, result.moved)] if result.moved else []
    title = Heading(f"A is {job.sources[0]}, B is {job.sources[1]}")
    blocks = [Facts(facts), *moved, *check_blocks(result.checks)]
    return tables.report(result, DataTable.of(_COLUMNS, result.moved), title, blocks, report, facts, result.checks)


_COLUMNS = (
    Column("term", "moved most"),
    Column("per_million_a", "per million in A", ",.0f", if_missing="not counted"),
    Column("per_million_b", "in B", ",.0f", if_missing="not counted"),
    Column("log_likelihood", "log-likelihood", ",.1f"),
)


def _facts(report: Comparison, new_only: bool) -> list[Fact]:
    def change(terms: Change) -> str:
        return plural(terms.terms, "term") + (f", led by {listed(terms.most_frequent)}" if terms.terms else "")

    sizes = zip(("A", "B, new only" if new_only else "B"), report.documents, report.tokens, strict=True)
    facts = [(side, f"{plural(documents, 'document')}, {plural(tokens, 'word')}") for side, documents, tokens in sizes]
    if report.gained and report.lost:
        facts += [("gained", change(report.gained)), ("lost", change(report.lost))]
    if report.unknown is not None:
        facts.append(("unknown to A", unknown_words(report)))
    if drift := report.drift:
        parts = f"divergence {drift.divergence:.3f}, chance {drift.chance:.3f}"
        facts.append(("drift", f"{drift.excess:.3f} bits over chance ({parts})"))
    else:
        facts.append(("drift", f"not measured: {report.not_measured}"))
    if overlap := report.overlap:
        example = "".join(f"; {in_b} is A's {in_a}" for in_b, in_a in overlap.examples[:1])
        facts.append(("also in A", f"{overlap.texts:,} of B's {plural(overlap.rows, 'text')}{example}"))
    return facts

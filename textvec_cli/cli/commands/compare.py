"""`textvec compare`: its options, and a comparison as facts, the words that moved most, and the checks."""

from __future__ import annotations

from textvec_cli.cli.command import defines
from textvec_cli.cli.summaries import check_blocks, listed
from textvec_cli.cli.terminal import Block, Facts, Heading, Table
from textvec_cli.errors import plural
from textvec_cli.options.looking import CompareOptions
from textvec_cli.options.output import Report
lazy from textvec_cli.cli import summaries
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.compare import Change, Comparison, compare_files, unknown_words


@defines("A B", ("new_only", "max_oov", "max_drift", "max_overlap", "json"))
def command(job: Job, options: CompareOptions, report: Report) -> int:
    """Compare two vocabularies or two matrices: terms gained and lost, unknown words, drift, and texts of B
    that are also in A.

    Examples:
        textvec compare train.npz test.npz --max-overlap 0
        textvec compare old.npz new.npz --new-only --max-drift 0.1
    """
    result = compare_files(job, options)
    blocks = _blocks(result, list(map(str, job.sources)), options.new_only and result.overlap is not None)
    return summaries.report(result, blocks, report, result.checks)


def _blocks(report: Comparison, names: list[str], new_only: bool) -> list[Block]:

    def change(terms: Change) -> str:
        return plural(terms.terms, "term") + (f", led by {listed(terms.most_frequent)}" if terms.terms else "")

    def rate(per_million: float | None) -> str:
        return "not counted" if per_million is None else f"{per_million:,.0f}"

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
    rows = [(m.term, rate(m.per_million_a), rate(m.per_million_b), f"{m.log_likelihood:,.1f}") for m in report.moved]
    moved = Table(("moved most", "per million in A", "in B", "log-likelihood"), rows, "<>>>")
    title = Heading(f"A is {names[0]}, B is {names[1]}")
    return [title, Facts(facts), *([moved] if rows else []), *check_blocks(report.checks)]

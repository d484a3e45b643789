from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import defines, option, switch, whole_number
from textvec_cli.errors import plural
from textvec_cli.pipeline.settings import Settings

if TYPE_CHECKING:
    from textvec_cli.analysis.comparison import Change, Comparison
    from textvec_cli.cli.terminal import Block
    from textvec_cli.corpus.sources import Source

_SCOPE = [
    switch("--new-only", "Look only at B's texts that are not in A."),
    option("--top", "N", "Terms and examples to list (default: 10).", whole_number()),
]
_CHECKS = [
    option("--max-oov", "X", "Most words of B unknown to A: a count or a share."),
    option("--max-drift", "BITS", "Most divergence over chance, from 0 to 1."),
    option("--max-overlap", "X", "Most texts of B that are also in A."),
]


@defines(
    "compare",
    "A B",
    {"Scope": _SCOPE, "Checks (exit 1 if any fails)": _CHECKS, "Output": [options.JSON, options.QUIET]},
)
def command(sources: list[Source], settings: Settings) -> int:
    """Compare two vocabularies or two matrices: terms gained and lost, unknown words, drift, and texts of B
    that are also in A.

    Examples:
        textvec compare train.npz test.npz --max-overlap 0
        textvec compare old.npz new.npz --new-only --max-drift 0.1
    """
    from textvec_cli.analysis.comparison import compare
    from textvec_cli.cli import summaries
    from textvec_cli.model.vocabulary import Vocabulary
    from textvec_cli.pipeline.inputs import load_saved

    a, b = map(load_saved, sources)
    if isinstance(a, Vocabulary) or isinstance(b, Vocabulary):
        settings = settings.without(["new_only", "max_overlap"], "on a vocabulary, which has no texts")
    report = compare(a, b, bool(settings["new_only"]), settings.get("top", 10))
    _add_checks(report, settings)
    return summaries.report(report, _blocks(report, sources, settings), settings, report.checks)


def _add_checks(report: Comparison, settings: Settings) -> None:
    from textvec_cli.analysis.comparison import drift_check, overlap_check, unknown_words_check

    for name, check in (("max_oov", unknown_words_check), ("max_drift", drift_check), ("max_overlap", overlap_check)):
        if settings[name] is not None:
            report.checks.append(check(report, settings[name]))
    report.passed = all(check.passed for check in report.checks)


def _blocks(report: Comparison, sources: list[Source], settings: Settings) -> list[Block]:
    from textvec_cli.analysis.comparison import unknown_words
    from textvec_cli.cli.summaries import check_blocks, listed
    from textvec_cli.cli.terminal import Facts, Heading, Table

    def change(terms: Change) -> str:
        return plural(terms.terms, "term") + (f", led by {listed(terms.most_frequent)}" if terms.terms else "")

    def rate(per_million: float | None) -> str:
        return "not counted" if per_million is None else f"{per_million:,.0f}"

    sizes = zip(("A", "B, new only" if settings["new_only"] else "B"), report.documents, report.tokens, strict=True)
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
    title = Heading(f"A is {sources[0]}, B is {sources[1]}")
    return [title, Facts(facts), *([moved] if rows else []), *check_blocks(report.checks)]

"""An inspection as tables, JSON or TSV."""

import sys

from textvec_cli.analysis.listings import Document, SweepStep, Term
from textvec_cli.analysis.why import Why
from textvec_cli.cli import summaries
from textvec_cli.cli.inspection import Inspection
from textvec_cli.cli.summaries import dimensions, listed
from textvec_cli.cli.terminal import Block, Facts, Heading, Table, printable
from textvec_cli.errors import plural
from textvec_cli.pipeline.settings import Settings


def present(report: Inspection, settings: Settings) -> int:
    looks: list[Block] = []
    if report.terms is not None and not settings["tsv"]:
        looks.append(_terms(report.terms))
    if report.sweep is not None:
        looks.append(_sweep(report.sweep))
    if report.document is not None:
        looks += _document(report.document)
    if report.why is not None:
        looks.append(_why(report.why))

    # Asked for something, it answers that, and of the checks shows those that were asked for or failed.
    is_focused = bool(looks or settings["tsv"])
    checks = [check for check in report.checks if not is_focused or check.name.startswith("--") or not check.passed]
    is_vocabulary = report.kind == "vocabulary" and report.vocabulary
    title = summaries.vocabulary_title(is_vocabulary) if is_vocabulary else dimensions(report.shape)
    blocks = [
        Heading(f"{report.file}: {title}"),
        *(looks if is_focused else _summary(report)),
        *summaries.check_blocks(checks),
    ]
    if not settings["tsv"]:
        return summaries.report(report, blocks, settings, report.checks)
    _print_tsv(report.terms or [])
    summaries.summarize(blocks, settings, stdout_has_data=True)
    return summaries.status_of(report.checks, is_listed=not settings["quiet"])


def _summary(report: Inspection) -> list[Block]:
    facts = [*summaries.matrix_facts(report.matrix), ("duplicates", f"{report.duplicates:,}")] if report.matrix else []
    return summaries.vocabulary_blocks(report.vocabulary, facts) if report.vocabulary else []


def _terms(terms: list[Term]) -> Table:
    skipped = 0 if any(term.rank for term in terms) else 1
    rows = [
        (
            f"{term.rank or ''}",
            f"{term.column}",
            listed([term.term]),
            f"{term.df:,}",
            f"{term.tf:,}",
            f"{term.mean_share:.4%}",
        )
        for term in terms
    ]
    header = ("rank", "column", "term", "df", "tf", "mean share")
    return Table(header[skipped:], [row[skipped:] for row in rows], ">><>>>"[skipped:])


def _print_tsv(terms: list[Term]) -> None:
    from textvec_cli.storage.exports import tsv_cell

    lines = (f"{t.column}\t{tsv_cell(printable(t.term))}\t{t.df}\t{t.tf}\t{t.mean_share:.9g}\n" for t in terms)
    sys.stdout.buffer.write("".join(["column\tterm\tdf\ttf\tmean_share\n", *lines]).encode())
    sys.stdout.buffer.flush()


def _sweep(steps: list[SweepStep]) -> Table:
    rows = [(f"{s.min_df:,}", f"{s.columns:,}", f"{s.stored_elements:,}", f"{s.share_of_tokens:.1%}") for s in steps]
    return Table(("--min-df", "columns", "stored elements", "tokens kept"), rows, ">>>>")


def _document(document: Document) -> list[Block]:
    facts = [
        ("document", f"{document.id} (row {document.row:,})"),
        *([("label", document.label)] if document.label else []),
        ("length", f"{plural(document.length, 'word')}, {document.unknown:,} unknown"),
    ]
    if document.padding is None:
        rows = [(f"{entry.column}", listed([entry.term]), f"{entry.value:.6g}") for entry in document.entries]
        return [Facts(facts), Table(("column", "term", "value"), rows, "><>")]
    tokens = " ".join(entry.term for entry in document.entries)
    ids = " ".join(str(entry.column) for entry in document.entries)
    return [Facts([*facts, ("tokens", tokens), ("ids", ids), ("padding", plural(document.padding, "zero"))])]


def _why(why: Why) -> Facts:
    facts = [("word", why.word), ("as a term", listed([why.term]))]
    facts.append(("no column", why.reason) if why.column is None else ("column", f"{why.column}"))
    if why.df is not None and why.tf is not None:
        facts.append(("counts", f"{plural(why.tf, 'time')} in {plural(why.df, 'document')}"))
    facts += [
        (side, listed(terms)) for side, terms in (("sorts after", why.before), ("sorts before", why.after)) if terms
    ]
    if why.corpus is not None:
        facts.append(("in the corpus", f"{plural(why.corpus.tf, 'time')} in {plural(why.corpus.df, 'document')}"))
        facts += [("first in", ", ".join(why.corpus.first_documents))] * bool(why.corpus.df)
    elif why.column is None and ", or " in why.reason:
        facts.append(("hint", "--corpus tells which"))
    return Facts(facts)

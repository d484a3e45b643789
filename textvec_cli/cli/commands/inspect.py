"""`textvec inspect`: its options, and an inspection as tables, JSON or TSV."""

from __future__ import annotations

import sys

from textvec_cli.cli import summaries
from textvec_cli.cli.command import defines
from textvec_cli.cli.summaries import dimensions, listed
from textvec_cli.cli.terminal import Block, Facts, Heading, Table, printable
from textvec_cli.errors import plural
from textvec_cli.options.looking import InspectOptions
from textvec_cli.options.output import Report
lazy from textvec_cli.analysis.listings import Document, SweepStep, Term
lazy from textvec_cli.analysis.why import Why
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.storage.matrix_formats import tsv_cell
lazy from textvec_cli.tasks.inspect import Inspection, inspect_file


@defines("FILE", ("top", "doc", "why", "expect_shape", "max_empty", "max_oov", "json"), reads_corpus=True)
def command(job: Job, options: InspectOptions, report: Report) -> int:
    """Summarize a vocabulary or a matrix, look closer at it, or check it in CI.

    Examples:
        textvec inspect corpus.npz
        textvec inspect corpus.vocab.json --slice 20010:20030
        textvec inspect corpus.vocab.json --why schlegel --corpus corpus/
        textvec inspect corpus.npz --expect-shape '25000x*' --max-empty 1%
    """
    if options.tsv and options.is_typed("tsv") and not report.is_typed("json"):
        report = report.without(["json"], "with --tsv")
    elif report.json:
        options = options.without(["tsv"], "with --json")
    return present(inspect_file(job, options), options.tsv, report)


def present(report: Inspection, as_tsv: bool, output: Report) -> int:
    looks: list[Block] = []
    if report.terms is not None and not as_tsv:
        looks.append(_terms(report.terms))
        if report.matrix and report.vocabulary and (documents := report.vocabulary.documents):
            looks.append(
                Facts([("counts", f"in the {plural(documents, 'document')} that the vocabulary was fitted on")])
            )
    if report.sweep is not None:
        looks.append(_sweep(report.sweep))
    looks += [block for document in report.all_documents for block in _document(document)]
    looks += map(_why, report.all_why)

    # If the user asked for a listing, show that in place of the summary, with only the requested or failed checks.
    is_focused = bool(looks or as_tsv)
    checks = [check for check in report.checks if not is_focused or check.name.startswith("--") or not check.passed]
    is_vocabulary = report.kind == "vocabulary" and report.vocabulary
    title = summaries.vocabulary_title(is_vocabulary) if is_vocabulary else dimensions(report.shape)
    blocks = [
        Heading(f"{report.file}: {title}"),
        *(looks if is_focused else _summary(report)),
        *summaries.check_blocks(checks),
    ]
    if not as_tsv:
        return summaries.report(report, blocks, output, report.checks, essentials=looks)
    _print_tsv(report.terms or [])
    summaries.summarize(blocks, output, stdout_has_data=True)
    return summaries.status_of(report.checks, is_listed=not output.quiet)


def _summary(report: Inspection) -> list[Block]:
    facts = [*summaries.matrix_facts(report.matrix), ("duplicates", f"{report.duplicates:,}")] if report.matrix else []
    return summaries.vocabulary_blocks(report.vocabulary, facts) if report.vocabulary else []


def _terms(terms: list[Term]) -> Table:
    columns = {
        "rank": [_cell(term.rank, "d") for term in terms],
        "column": [str(term.column) for term in terms],
        "term": [listed([term.term]) for term in terms],
        "df": [_cell(term.df, ",") for term in terms],
        "tf": [_cell(term.tf, ",") for term in terms],
        "mean share": [_cell(term.mean_share, ".4%") for term in terms],
    }
    shown = {name: cells for name, cells in columns.items() if any(cells) or name == "term"}
    return Table(list(shown), list(zip(*shown.values(), strict=True)), "".join("><"[name == "term"] for name in shown))


def _cell(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def _print_tsv(terms: list[Term]) -> None:
    rows = [("column", "term", "df", "tf", "mean_share")]
    for term in terms:
        counts = _cell(term.df, "d"), _cell(term.tf, "d"), _cell(term.mean_share, ".9g")
        rows.append((str(term.column), tsv_cell(printable(term.term)), *counts))
    sys.stdout.buffer.write("".join("\t".join(row) + "\n" for row in rows).encode())
    sys.stdout.buffer.flush()


def _sweep(steps: list[SweepStep]) -> Table:
    rows = [(f"{s.min_df:,}", f"{s.columns:,}", f"{s.stored_elements:,}", f"{s.share_of_tokens:.1%}") for s in steps]
    return Table(("--min-df", "columns", "stored elements", "words kept"), rows, ">>>>")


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
    return [Facts([*facts, ("words", tokens), ("ids", ids), ("padding", plural(document.padding, "zero"))])]


def _why(why: Why) -> Facts:
    facts = [("word", why.word), ("as a term", listed([why.term]))]
    facts.append(("no column", why.reason) if why.column is None else ("column", f"{why.column}"))
    facts += [("how", way) for way in why.reason.split("; ")[1:] if why.column is not None]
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

"""`textvec inspect`: its options, and an inspection as tables, JSON or TSV."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import starmap

from textvec_cli.cli import summaries, tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.summaries import Fact, dimensions, listed
from textvec_cli.cli.tables import TERM, Column, DataTable
from textvec_cli.cli.terminal import Block, Facts, Heading, Table
from textvec_cli.errors import plural
from textvec_cli.options.looking import InspectOptions
from textvec_cli.options.output import TableReport
lazy from textvec_cli.analysis.listings import Document, Term, documents_in_batches, documents_of
lazy from textvec_cli.analysis.why import Why
lazy from textvec_cli.model.arrays import Array, row_numbers, taken
lazy from textvec_cli.model.matrix import Matrix
lazy from textvec_cli.model.rows import Rows
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.storage.tables import FieldValues, TableFormat, Values, with_fields
lazy from textvec_cli.tasks.inspect import Inspection, inspect_file


@defines("FILE", ("top", "doc", "why", "expect_shape", "max_empty", "max_oov", "tsv"), reads_corpus=True)
def command(job: Job, options: InspectOptions, report: TableReport) -> int:
    """Summarize a vocabulary or a matrix, look closer at it, or check it in CI.

    Examples:
        textvec inspect corpus.npz
        textvec inspect corpus.vocab.json --slice 20010:20030
        textvec inspect tfidf.npz --doc '*' --top 10 -o best.tsv
        textvec inspect corpus.vocab.json --why schlegel --corpus corpus/
        textvec inspect corpus.npz --expect-shape '25000x*' --max-empty 1%
    """
    output = tables.settled(report)
    as_table = tables.table_path(output) is not None
    inspection, matrix = inspect_file(job, options, as_table)
    if matrix and (output.json or not as_table):
        batches = documents_in_batches(matrix, options.doc, options.top)
        inspection.all_documents = [document for batch in batches for document in documents_of(matrix, *batch)]
        inspection.document = inspection.all_documents[0]
    return present(inspection, _table_of_rows(matrix, options) if matrix else _table(inspection), output)


_TERMS = (
    Column("column", "column", "d"),
    Column("term", "term", TERM),
    Column("df", "df", ","),
    Column("tf", "tf", ","),
    Column("mean_share", "mean share", ".4%"),
)
_SWEEP = (
    Column("min_df", "--min-df", ","),
    Column("columns", "columns", ","),
    Column("stored_elements", "stored elements", ","),
    Column("share_of_tokens", "words kept", ".1%"),
)
_ENTRIES = (Column("column", "column", "d"), Column("term", "term", TERM), Column("value", "value", ".6g"))
_WHY = tuple(map(Column, ("word", "term", "column", "reason", "df", "tf")))


def present(report: Inspection, table: DataTable, output: TableReport) -> int:
    as_table = tables.table_path(output) is not None
    notes: list[Fact] = []
    if report.terms is not None and report.matrix and report.vocabulary and (documents := report.vocabulary.documents):
        notes.append(("counts", f"in the {plural(documents, 'document')} that the vocabulary was fitted on"))
    looks: list[Block] = [_terms(report.terms)] if report.terms is not None and not (as_table or output.json) else []
    looks += [Facts(notes)] * bool(notes)
    if not (as_table or output.json):
        looks += [tables.shown(_SWEEP, report.sweep)] if report.sweep is not None else []
        looks += [block for document in report.all_documents for block in _document(document)]
        looks += map(_why, report.all_why)

    # If the user asked for a listing, show that in place of the summary, with only the requested or failed checks.
    is_focused = bool(looks or as_table)
    checks = [check for check in report.checks if not is_focused or check.name.startswith("--") or not check.passed]
    is_vocabulary = report.kind == "vocabulary" and report.vocabulary
    size = summaries.vocabulary_title(is_vocabulary) if is_vocabulary else dimensions(report.shape)
    blocks = [*(looks if is_focused else _summary(report)), *summaries.check_blocks(checks)]
    return tables.report(report, table, Heading(f"{report.file}: {size}"), blocks, output, notes, report.checks, looks)


def _table(report: Inspection) -> DataTable:
    if report.sweep is not None:
        return DataTable.of(_SWEEP, report.sweep)
    return DataTable.of(_WHY, report.all_why) if report.all_why else DataTable.of(_TERMS, report.terms or [])


def _table_of_rows(matrix: Matrix, options: InspectOptions) -> DataTable:
    def batch(numbers: Array, rows: Rows) -> list[Values]:
        row_of = numbers[row_numbers(rows.indptr)]
        return [
            taken(matrix.ids, row_of),
            taken(matrix.column_names, rows.indices),
            [None] * len(row_of) if matrix.weighting.sequence else rows.data,
            rows.indices,
            taken([*matrix.label_names, None], matrix.labels[row_of]),
            *(FieldValues(taken(matrix.fields[name], row_of)) for name in matrix.other_fields),
        ]

    def text(table_format: TableFormat) -> Iterable[str]:
        return map(table_format.text, starmap(batch, documents_in_batches(matrix, options.doc, options.top)))

    return DataTable(with_fields(["id", "term", "value", "column", "label"], matrix.other_fields), text)


def _summary(report: Inspection) -> list[Block]:
    facts = [*summaries.matrix_facts(report.matrix), ("duplicates", f"{report.duplicates:,}")] if report.matrix else []
    return summaries.vocabulary_blocks(report.vocabulary, facts) if report.vocabulary else []


def _terms(terms: list[Term]) -> Table:
    """Leaves out the columns that are empty, as the counts of a word list are."""
    columns = (Column("rank", "rank", "d"), *_TERMS)
    return tables.shown([each for each in columns if each.name == "term" or set(each.values(terms)) - {None}], terms)


def _document(document: Document) -> list[Block]:
    facts = [
        ("document", f"{document.id} (row {document.row:,})"),
        *([("label", document.label)] if document.label else []),
        ("length", f"{plural(document.length, 'word')}, {document.unknown:,} unknown"),
    ]
    if document.padding is None:
        return [Facts(facts), tables.shown(_ENTRIES, document.entries)]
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

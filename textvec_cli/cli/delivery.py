"""Sending a result to a file or to standard output, with its summary."""

import sys
from collections.abc import Sequence
from functools import partial

from textvec_cli.cli import summaries, tables
from textvec_cli.cli.tables import DataTable
from textvec_cli.cli.terminal import Block, Heading, write_printably
from textvec_cli.corpus.files.sources import STANDARD_STREAM
from textvec_cli.options.output import ListReport, OutputFile, Summary
from textvec_cli.storage.atomic import Writer, is_stream, write_outputs
lazy from textvec_cli.analysis import overview
lazy from textvec_cli.model.vocabulary import Vocabulary
lazy from textvec_cli.storage.replacing import require_no_matrix_depends_on
lazy from textvec_cli.storage.vocabulary_file import write_vocabulary
lazy from textvec_cli.text.lists import as_entry


def deliver(
    write: Writer, path: str | None, title: str, blocks: Sequence[Block], summary: Summary, example: str
) -> None:
    """Writes to `path` or standard output. With no path, a terminal gets only the summary, unless `--quiet`."""
    if path is None and sys.stdout.isatty() and not summary.quiet:
        summaries.summarize([Heading(title), *blocks, Heading(f"Not saved. Add -o {example}, or pipe it on.")], summary)
        return
    path = path or STANDARD_STREAM
    write_outputs([(path, partial(write_printably, write))])
    summaries.summarize([Heading(title if is_stream(path) else f"{path}: {title}"), *blocks], summary, is_stream(path))


def deliver_vocabulary(
    vocabulary: Vocabulary, facts: Sequence[summaries.Fact], file: OutputFile, summary: Summary
) -> None:
    if file.output and not file.force:
        require_no_matrix_depends_on(file.output, vocabulary)
    brief = overview.of_vocabulary(vocabulary)
    title, blocks = summaries.vocabulary_title(brief), summaries.vocabulary_blocks(brief, facts)
    deliver(partial(write_vocabulary, vocabulary), file.output, title, blocks, summary, "vocab.json")


def deliver_list(
    report: object, entries: list[str], table: DataTable, title: str, scores: Block, output: ListReport, example: str
) -> None:
    """For a command whose result is a word list: it writes that, unless the user asks for the JSON or the table."""
    if not (output.json or tables.table_path(output)):
        deliver(list_writer(entries), output.output, title, [scores], output, example)
        return
    if path := tables.list_path(output):
        write_outputs([(path, list_writer(entries))])
    tables.report(report, table, Heading(title), [scores], output)


def list_writer(words: Sequence[str]) -> Writer:
    """Writes an entry a line, as the options that take a LIST read it."""
    return partial(write_printably, lambda file: file.write("".join(f"{as_entry(word)}\n" for word in words).encode()))

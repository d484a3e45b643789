"""Writing a corpus's documents back out: as they are, or as their kept words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from textvec_cli.checks.findings_file import Unwanted
from textvec_cli.checks.mending import Mending
from textvec_cli.checks.rules import RULE_BY_NAME
from textvec_cli.corpus.documents import Column, Documents, Notes
from textvec_cli.corpus.files.sources import STANDARD_STREAM, Source
from textvec_cli.corpus.records import MayLackAHeader
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, require_extra
from textvec_cli.options.declare import require_choice
from textvec_cli.options.export import ExportOptions
from textvec_cli.options.reading import ReadingOptions
from textvec_cli.options.vectorizing import MatrixOptions
from textvec_cli.pipeline.choosing import Step
from textvec_cli.pipeline.corpus_run import ReadingSummary, open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.kept_words import KeptWords
from textvec_cli.pipeline.opening import ByRecord
from textvec_cli.pipeline.recipe.recipe import Recipe
from textvec_cli.storage.atomic import Writer, write_outputs
from textvec_cli.storage.document_files import Shards, output_suffix, write_json_lines, write_text_lines
from textvec_cli.storage.outgoing import Written
from textvec_cli.storage.table_files import TableFile
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.unicode import folded
lazy from textvec_cli.storage.parquet_files import write_parquet

_ALWAYS_WRITTEN = ("id", "label", "text")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


@dataclass
class Exported:
    path: str
    documents: int
    reading: ReadingSummary
    written: Written
    was_mended: bool


def export(job: Job, options: ExportOptions, words: MatrixOptions, guarded: Callable[[Writer], Writer]) -> Exported:
    """Writes the chosen documents. `guarded` wraps the writer, to escape control characters for a terminal."""
    try:
        return _export(job, options, words, guarded)
    except MayLackAHeader:
        if not (options.findings or options.mend) or not job.is_one_file or job.reading.is_typed("header"):
            raise
    return _export(job.without_a_header(), options, words, guarded)  # as `check` reads it


def _export(job: Job, options: ExportOptions, words: MatrixOptions, guarded: Callable[[Writer], Writer]) -> Exported:
    path, reading = options.output or STANDARD_STREAM, job.reading
    fields = tuple({folded(name): name for name in reading.field if folded(name) not in _ALWAYS_WRITTEN}.values())
    suffix = output_suffix(path, fields)
    write_format = _writer(suffix, fields, options)
    recipe = _recipe(options, words)
    mending = Mending((reading.id_field or "id", reading.label_field or "label")) if options.mend else None
    unwanted = _unwanted(options, reading, mending)
    has_records = reading.chunk is None and reading.group_by is None and suffix != ".txt"
    keeps_all = has_records and not reading.field
    screen = _Screen(unwanted or mending, keeps_all, keeps_json=has_records and suffix == ".jsonl")
    by_record = ByRecord(
        goes_past_broken=unwanted is not None,
        with_own_fields=screen.keeps_all or screen.keeps_json or screen.step is not None,
        # Where the text itself is written, a doubt about it stops the run, as it does in other commands.
        takes_all_prose=(keeps_all and not recipe) or unwanted is not None,
        screen=screen,
    )
    written: list[Written] = []
    with open_corpus(job, recipe.analyzer if recipe else Analyzer(), by_record) as run:

        def write(file: BinaryIO) -> None:
            if unwanted:
                unwanted.require_files_among(run.corpus.files)
            try:
                shards = KeptWords.of(run, recipe) if recipe else run.documents()
                written.append(write_format(shards, run.corpus.reading, file))
            except RecursionError as error:
                raise TextvecError(f"{run.corpus}: a record is nested too deeply to be rewritten.") from error

        write_outputs([(path, guarded(write))])
        summary = run.summary()
        if not reading.text_field and set(run.notes.text_fields) - {"text"}:
            summary.text_fields = list(run.notes.text_fields)
        return Exported(path, run.notes.rows, summary, written[0], options.mend)


def _writer(
    suffix: str, fields: tuple[str, ...], options: ExportOptions
) -> Callable[[Shards, Reading, BinaryIO], Written]:
    if delimiter := _DELIMITERS.get(suffix):
        return lambda shards, reading, file: TableFile(reading, fields, delimiter, options.verbatim).write(shards, file)
    options.without(["verbatim"], "unless -o ends in .csv or .tsv")
    if suffix == ".parquet":
        require_extra("parquet", f"Writing {options.output}")
        return lambda shards, reading, file: write_parquet(shards, reading, fields, file)
    if suffix == ".txt":
        return write_text_lines
    return lambda shards, reading, file: write_json_lines(shards, reading, fields, file)


def _recipe(options: ExportOptions, words: MatrixOptions) -> Recipe | None:
    if not options.tokens:
        words.refuse_all("without --tokens")
        return None
    recipe = Recipe.from_options(words)
    if recipe.analyzer.joins_words or recipe.analyzer.dictionary or recipe.analyzer.splitter.joiner != " ":
        raise TextvecError("--tokens writes single words, so it cannot take n-grams, characters or a dictionary.")
    return recipe


def _unwanted(options: ExportOptions, reading: ReadingOptions, mending: Mending | None) -> Unwanted | None:
    if options.findings is None:
        options.without(["without_rule"], "without --without FINDINGS")
        return None
    for name in options.without_rule:
        require_choice("--without-rule", name, [name for name, rule in RULE_BY_NAME.items() if rule.kind != "note"])
    return Unwanted.read(Source(options.findings), options.without_rule, reading, mending)


@dataclass
class _Screen(Step):
    """Runs the step of `--without` or `--mend`, which need every record. Then it drops those that are not written."""

    step: Step | None
    keeps_all: bool
    keeps_json: bool

    def change(self, documents: Documents) -> Documents:
        documents = self.step.change(documents) if self.step else documents
        if not self.keeps_all and (originals := documents.columns.pop(Column.RECORD, None)) and self.keeps_json:
            documents.columns[Column.RECORD] = [
                each if each and each.block.source.objects else None for each in originals
            ]
        return documents

    def why_none_are_left(self, notes: Notes) -> str | None:
        return self.step.why_none_are_left(notes) if self.step else None

    def require_success(self, notes: Notes) -> None:
        if self.step:
            self.step.require_success(notes)

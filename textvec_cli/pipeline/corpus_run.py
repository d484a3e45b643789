"""A command's pass over a corpus: the documents that its options choose, and what the user is told of the reading."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from textvec_cli.corpus.advice import suggesting_an_encoding
from textvec_cli.corpus.documents import Documents, Notes
from textvec_cli.corpus.records import NoSuchField
from textvec_cli.errors import TextvecError, named, plural, spelled, warn
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.pipeline.choosing import Step
from textvec_cli.pipeline.choosing.steps import steps_for
from textvec_cli.pipeline.document_stream import DocumentStream
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.opening import ByRecord, corpus_and_labels
from textvec_cli.pipeline.stages.scan import Needs, Scan, scan_and_examine, scan_documents
from textvec_cli.text.analyzer import Analyzer
lazy from textvec_cli.pipeline.choosing.chunks import Chunking

T = TypeVar("T")
_MARKUP_IS_FREQUENT = 0.1


@dataclass
class ReadingSummary:
    """What the user should know of how the corpus was read."""

    text_fields: list[str]  # if they were chosen for the user
    label_file: str | None
    joined_on: str | None
    skipped_files: dict[str, int]
    has_markup: bool
    notes: Notes


@contextmanager
def open_corpus(job: Job, analyzer: Analyzer, by_record: ByRecord | None = None) -> Iterator[CorpusRun]:
    """Opens the job's corpus. A matrix made from its scan lives in the spool, so use it inside the `with` block."""
    execution = job.execution.one_of("scheduler", "jobs")
    with job.progress() as progress, Runner(execution.jobs, execution.scheduler, progress) as runner:
        run = CorpusRun(job, analyzer, runner, by_record)
        job.require_safe_outputs(run.is_input)
        yield run


class CorpusRun:
    """One pass over a corpus. Every command reads through `documents`, so all get the same steps and messages."""

    def __init__(self, job: Job, analyzer: Analyzer, runner: Runner, by_record: ByRecord | None) -> None:
        self.runner, self.notes = runner, Notes()
        self.corpus, self._labels = corpus_and_labels(job, analyzer, by_record, is_on_cluster=bool(runner.scheduler))
        self._fields_of_steps: list[str] = []
        self._job, self._analyzer, self._by_record = job, analyzer, by_record or ByRecord()

    def is_input(self, path: str) -> bool:
        return self.corpus.has_file(path) or self._job.is_input(path)

    @property
    def chunking(self) -> Chunking | None:
        """How the scan is to cut chunks. None without `--chunk`, or if terms are characters, when a step cuts them."""
        reading = self.corpus.reading
        if reading.chunk is None or self._analyzer.splitter.joiner != " ":
            return None
        return Chunking(reading.chunk, reading.drop_tail)

    def documents(self, finds_words: bool = False, shows_names: bool = True) -> DocumentStream:
        """Starts the workers, and returns the documents that become rows.

        A caller that `finds_words` has to apply `chunking` itself, so that the words are found only once.
        """
        corpus, runner = self.corpus, self.runner
        cut_later_by = self._analyzer if finds_words and self.chunking else None
        steps = steps_for(corpus, self._labels, self._by_record.screen, cut_later_by)
        self._fields_of_steps = [name for step in steps for name in step.fields]
        paths = [source.path for source in corpus.sources if source.is_file or source.is_folder]
        with suggesting_an_encoding(corpus.files, corpus.reading):
            shards = runner.start(corpus.shards(runner.streams), paths, corpus.expected_shards())
        for step in steps:
            shards = step.apply(shards, runner)
        return DocumentStream(shards, runner, self.notes, self._reviewing(steps, shows_names))

    def has_met_every_field(self) -> bool:
        """Whether the documents so far have each field that an option names. Until then, one may be misspelt."""
        try:
            self.corpus.require_fields(self.notes, self._fields_of_steps)
        except NoSuchField:
            return False
        return True

    def scan(self, needs: Needs) -> Scan:
        fields = tuple(self.corpus.reading.saved_fields.values())
        return scan_documents(self._to_count(needs), self._analyzer, needs, self.chunking, fields)

    def scan_and_examine(self, examine: Callable[[Documents], T]) -> tuple[Scan, list[Ref[T]]]:
        return scan_and_examine(self._to_count("sequences"), self._analyzer, examine, self.chunking)

    def summary(self) -> ReadingSummary:
        notes, text_fields = self.notes, list(self.corpus.text_fields)
        return ReadingSummary(
            text_fields if set(text_fields) - {"text"} else [],
            self.corpus.reading.labels,
            self._labels.joined_on if self._labels else None,
            dict(sorted(self.corpus.skipped.items())),
            notes.with_markup > _MARKUP_IS_FREQUENT * notes.sampled and not self._analyzer.strip_html,
            notes,
        )

    def _to_count(self, needs: Needs) -> DocumentStream:
        documents, size = self.documents(finds_words=True, shows_names=needs != "statistics"), cache(self.corpus.size)
        documents.progress = lambda done: self.runner.progress("Counting", done, size)
        return documents

    @contextmanager
    def _reviewing(self, steps: list[Step], shows_names: bool) -> Iterator[None]:
        with suggesting_an_encoding(self.corpus.files, self.corpus.reading):
            yield
        self.corpus.require_fields(self.notes, self._fields_of_steps)
        for step in steps:
            step.require_success(self.notes)
        if not self.notes.rows:
            self._refuse_no_documents(steps)
        if not self._by_record.reports_for_itself:
            for message in filter(None, _warnings(self.notes, steps, shows_names)):
                warn(message)

    def _refuse_no_documents(self, steps: list[Step]) -> None:
        """Raises the error for an empty result, blaming the last step that left any document out."""
        notes, may_be_empty = self.notes, self._by_record.reports_for_itself
        for step in reversed(steps):
            if cause := step.why_none_are_left(notes):
                may_be_empty &= not step.must_leave_some
                break
        else:
            cause = ": it has no records. Check the path, or the command that feeds the pipe."
            if notes.first_broken:
                cause = f": every record is broken. The first: {notes.first_broken[0]}. Check {named('input_format')}."
        if not may_be_empty:
            raise TextvecError(f"{self.corpus}: no documents{cause}")


def _warnings(notes: Notes, steps: list[Step], shows_names: bool) -> Iterator[str | None]:
    if missing := notes.without_text:
        yield f"{plural(missing, 'record')} had no text (missing, null or NaN). Such a record is an empty document."
    if empty := notes.left_out.empty_rows:
        yield f"Passed over {plural(empty, 'row')} of empty cells between records; later rows move up."
    for name in sorted(notes.nested) if shows_names else ():
        yield f"Where {name} is an object, or a list that is not of labels, it is left out. Name a nested field a.b."
    for name, outer in sorted(notes.passed_over):
        yield (
            f"In some records {outer} is itself a text, and {name} passes over those. "
            f"To read them, and the parts of chat messages too, use {spelled(text_field=outer)}."
        )
    yield from (step.warning(notes) for step in steps)
    if notes.broken:
        yield f"Skipped {plural(notes.broken, 'broken record')}. The first: {notes.first_broken[0]}."

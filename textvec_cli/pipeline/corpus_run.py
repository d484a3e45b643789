"""A corpus on disk or in a pipe, from the reading options to its scan."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from textvec_cli.corpus.advice import is_partly_utf8
from textvec_cli.corpus.bad_bytes import WithoutBadBytes
from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.cutting import Cutting
from textvec_cli.corpus.decoding import MARK_BAD_BYTES, Undecodable
from textvec_cli.corpus.documents import Documents, Notes, Shard
from textvec_cli.corpus.files.folders import matches_something
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.reading import Reading
from textvec_cli.errors import TextvecError, plural, warn
from textvec_cli.execution.runner import Progress, Runner
from textvec_cli.model.arrays import Array
from textvec_cli.pipeline.count_shard import Examine
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.scan import Scan, scan_shards
from textvec_cli.storage.saved_files import kind_of
from textvec_cli.text.analyzer import Analyzer

SHARD_BYTES = 2 << 20
_CLUSTER_SHARDS_ARE_LARGER_BY = 4  # each starts with an empty lexicon


_MARKUP_IS_FREQUENT = 0.1
_LEFT_OUT = ("duplicates", "outside --part", "title lines", "repeated headers")


@dataclass
class ReadingSummary:
    """What the user should know of how the corpus was read."""

    text_fields: list[str]  # if they were chosen for the user
    label_file: str | None
    joined_on: str | None
    skipped_files: dict[str, int]
    left_out: dict[str, int]
    has_markup: bool


class ByRecord(NamedTuple):
    """For a command that works record by record: each document comes whole, with its file and line."""

    goes_past_broken: bool = False  # then bad bytes spoil only the record that holds them, too
    with_own_fields: bool = False
    screen: Callable[[Documents], Array] | None = None  # which documents to keep, before any other choice


@contextmanager
def open_corpus(job: Job, analyzer: Analyzer, by_record: ByRecord | None = None) -> Iterator["CorpusRun"]:
    """A matrix that is made from the run's scan lives in its spool, so it lasts as long as the `with` block."""
    with job.progress() as progress, CorpusRun(job, analyzer, progress, by_record) as run:
        job.require_safe_outputs(run.is_input)
        yield run


class CorpusRun(Runner):
    def __init__(self, job: Job, analyzer: Analyzer, progress: Progress, by_record: ByRecord | None) -> None:
        execution, options = job.execution.one_of("scheduler", "jobs"), job.reading
        if options.input_format != "fasttext":  # which is read a line at a time too
            options = options.one_of("input_format", "lines")
            options = replace(options, input_format="lines") if options.lines else options
        super().__init__(execution.jobs, execution.scheduler, progress)
        for source in job.sources:
            if (kind := kind_of(source)) != "corpus":
                raise TextvecError(f"{source} is a {kind}, and a corpus is needed here. Give the documents themselves.")
        self.analyzer, self._job, self._options = analyzer, job, options
        shard_bytes = SHARD_BYTES * (_CLUSTER_SHARDS_ARE_LARGER_BY if self.scheduler else 1)
        reading = Reading(**vars(options), shard_bytes=shard_bytes, cutting=Cutting(analyzer))
        of_corpus = replace(reading, label_field=None, label_from=None) if options.labels else reading
        self._screen = by_record.screen if by_record else None
        if by_record:
            of_corpus = replace(of_corpus, cutting=None, with_places=True, with_own_fields=by_record.with_own_fields)
        if by_record and by_record.goes_past_broken:
            decode_error = MARK_BAD_BYTES if options.decode_error == "strict" else options.decode_error
            of_corpus = replace(of_corpus, on_error="skip", decode_error=decode_error)
        self.corpus = Corpus(job.sources, of_corpus, job.helper_files)
        self.labels = None
        if options.labels:
            from textvec_cli.corpus.labels import LabelFile

            if self.corpus.formats & {"csv", "tsv"}:
                reading = replace(reading, delimiter=None)  # the label file's header shows its own
            with self.suggesting_an_encoding():
                self.labels = LabelFile(Source(options.labels), reading, self.corpus)
        self._refuse_idle_options()
        if not self.labels:
            self.corpus.warn_of_odd_labels()

    def is_input(self, path: str) -> bool:
        return self.corpus.has_file(path) or self._job.is_input(path)

    def summary(self, notes: Notes) -> ReadingSummary:
        counts, text_fields = notes.counts, list(self.corpus.text_fields)
        return ReadingSummary(
            text_fields if set(text_fields) - {"text"} else [],
            self._options.labels,
            self.labels.joined_on if self.labels else None,
            dict(sorted(self.corpus.skipped.items())),
            {kind: counts[kind] for kind in _LEFT_OUT if counts[kind]},
            counts["markup"] > _MARKUP_IS_FREQUENT * counts["sampled"] and not self.analyzer.strip_html,
        )

    def scan(self, needs: Literal["statistics", "rows", "sequences"]) -> Scan:
        scan = self.scan_silently(needs)
        self.finish(scan.notes, scan.documents, with_names=needs != "statistics")
        return scan

    def scan_silently(self, needs: Literal["statistics", "rows", "sequences"], examine: Examine | None = None) -> Scan:
        with self.suggesting_an_encoding():
            return scan_shards(self.shards(), self.analyzer, self, needs, cache(self.corpus.size), examine)

    def finish(self, notes: Notes, documents: int, with_names: bool) -> None:
        """Once all is read: fails if nothing was, and warns of what was passed over."""
        counts = notes.counts
        self.corpus.require_fields(notes)
        if not documents:
            raise TextvecError(f"{self.corpus}: no documents{self._why_no_documents(notes)}")
        if missing := counts["missing text"]:
            warn(f"{plural(missing, 'record')} had no text (missing, null or NaN), and became empty rows.")
        if empty := counts["rows of empty cells"]:
            warn(f"Passed over {plural(empty, 'row')} of empty cells between records; later rows move up.")
        for name in sorted(notes.nested) if with_names else ():
            warn(f"Where {name} is a list or an object, it is left out. A nested field is named as a.b.")
        if counts["broken"]:
            warn(f"Skipped {plural(counts['broken'], 'broken record')}. The first: {notes.broken[0]}.")

    @contextmanager
    def suggesting_an_encoding(self) -> Iterator[None]:
        try:
            yield
        except Undecodable as error:
            remedy = "Name the encoding, as in --encoding latin-1. To read past bad bytes, use --decode-error replace."
            if not self.corpus.reading.is_utf8:
                remedy = "Name another encoding. To read past bad bytes, use --decode-error replace."
            elif is_partly_utf8(self.corpus.files):
                remedy = (
                    "Other text here is UTF-8, which another encoding would garble, so save this as UTF-8 too. "
                    "To read past bad bytes, use --decode-error replace."
                )
            raise TextvecError(f"{error} {remedy}") from error

    def shards(self) -> Iterator[Shard]:
        options = self._options
        chooser = None
        if options.dedupe or options.part or self.labels or self._screen:
            from textvec_cli.pipeline.choose_documents import Chooser, hash_range

            chooser = Chooser(
                options.dedupe, hash_range(options.part) if options.part else None, self.labels, self._screen
            )
        paths = [source.path for source in self.corpus.sources if source.is_file or source.is_folder]
        file_bytes = sum(source.size or 0 for source in self.corpus.sources)
        shards = self.start(self.corpus.shards(), paths, file_bytes // self.corpus.reading.shard_bytes)
        if self.corpus.reading.decode_error == MARK_BAD_BYTES:
            shards = map(WithoutBadBytes, shards)
        return chooser.choose(shards, self) if chooser else shards

    def _refuse_idle_options(self) -> None:
        options, formats = self._options, self.corpus.formats
        folders = [source for source in self.corpus.sources if source.holds_files]
        if not folders:
            options.without(["glob", "exclude"], "unless a corpus is a folder")
        for pattern in options.exclude if options.is_typed("exclude") else ():
            if not self.corpus.skipped[f"--exclude {pattern}"] and not matches_something(pattern, folders):
                message = (
                    f"--exclude {pattern} matches nothing. Paths start inside the folder: {self.corpus.files[0].name}"
                )
                if "/" in pattern:  # it names a place, so it is more likely a slip than a precaution
                    raise TextvecError(message)
                warn(message)
        if not formats & {"csv", "tsv"}:
            of_the_labels = [] if self.labels and self.labels.is_table else ["delimiter", "quotes"]
            options.without(
                ["header", *of_the_labels], "unless the input is CSV or TSV; --input-format says that it is"
            )
        if not self.labels:
            options.without(["label_order"], "without --labels")
        if formats == {"parquet"} and not self.labels:
            options.without(["encoding", "decode_error"], "on Parquet, which is always UTF-8")
        if self.labels:
            options.without(["label_from"], "with --labels")
        if self.labels and not self.labels.is_table:
            options.without(["label_field"], "with a file of a label a line")
        if options.is_typed("label_from"):
            options.without(["label_field"], "with --label-from")
        if formats <= {"text", "lines"}:
            of_tables = [] if self.labels and self.labels.is_table else ["id_field", "label_field"]
            if self.corpus.has_folder_field(self.corpus.reading.label_name):
                of_tables = of_tables[:1]
            reason = "on plain text, which has no records; if this is a table or JSON, --input-format says so"
            options.without(["text_field", "on_error", *of_tables], reason)

    def _why_no_documents(self, notes: Notes) -> str:
        if notes.left_out:
            return ": the findings flag every record."
        if notes.counts["outside --part"]:
            return f" fall in --part {self._options.part}. Widen the range."
        if notes.broken:
            return f": every record is broken. The first: {notes.broken[0]}. Check --input-format."
        return ": it has no records. Check the path, or the command that feeds the pipe."

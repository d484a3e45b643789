"""A corpus on disk or in a pipe, from the reading options to its scan."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from textvec_cli.corpus.advice import is_partly_utf8
from textvec_cli.corpus.bad_bytes import without_bad_bytes
from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.cutting import Cutting
from textvec_cli.corpus.decoding import MARK_BAD_BYTES, Undecodable
from textvec_cli.corpus.documents import Documents, Shard, changed
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.notes import LeftOut, Notes
from textvec_cli.corpus.reading import Reading
from textvec_cli.errors import TextvecError, named, plural, spelled, warn
from textvec_cli.execution.runner import Progress, Runner
from textvec_cli.model.arrays import Array
from textvec_cli.pipeline.choose_rows import chosen_documents
from textvec_cli.pipeline.count_shard import Examine, Extras
from textvec_cli.pipeline.idle_options import refuse_idle_options
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.scan import Scan, scan_shards
from textvec_cli.storage.saved_files import kind_of
from textvec_cli.text.analyzer import Analyzer

if TYPE_CHECKING:
    from textvec_cli.pipeline.chunks import Chunking
    from textvec_cli.pipeline.grouping import Grouper

SHARD_BYTES = 2 << 20
_CLUSTER_SHARDS_ARE_LARGER_BY = 4  # each starts with an empty lexicon


_MARKUP_IS_FREQUENT = 0.1


@dataclass
class ReadingSummary:
    """What the user should know of how the corpus was read."""

    text_fields: list[str]  # if they were chosen for the user
    label_file: str | None
    joined_on: str | None
    skipped_files: dict[str, int]
    left_out: LeftOut
    has_markup: bool
    lost_by_groups: dict[str, int]  # by field: the groups that have no value, since their documents differ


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
        options = options.one_of("chunk", "group_by")
        options = options if options.chunk else options.without(["drop_tail"], f"without {named('chunk')}")
        super().__init__(execution.jobs, execution.scheduler, progress)
        for source in job.sources:
            if (kind := kind_of(source)) != "corpus":
                raise TextvecError(f"{source} is a {kind}, and a corpus is needed here. Give the documents themselves.")
        self.analyzer, self._job, self._options = analyzer, job, options
        shard_bytes = SHARD_BYTES * (_CLUSTER_SHARDS_ARE_LARGER_BY if self.scheduler else 1)
        reading = Reading(**vars(options), shard_bytes=shard_bytes, cutting=Cutting(analyzer))
        self._by_record = by_record
        self._grouper: Grouper | None = None
        of_corpus = replace(reading, with_places=bool(reading.where or reading.group_by))
        if by_record:
            of_corpus = replace(of_corpus, cutting=None, with_places=True, with_own_fields=by_record.with_own_fields)
        if by_record and by_record.goes_past_broken:
            decode_error = MARK_BAD_BYTES if options.decode_error == "strict" else options.decode_error
            of_corpus = replace(of_corpus, on_error="skip", decode_error=decode_error)
        self.labels = None
        if options.labels:
            from textvec_cli.corpus.labels import LabelFile

            self.corpus = Corpus(job.sources, replace(of_corpus, label_field=None, label_from=None), job.helper_files)
            if self.corpus.formats & {"csv", "tsv"}:
                reading = replace(reading, delimiter=None)  # the label file's header shows its own
            with self.suggesting_an_encoding():
                self.labels = LabelFile(Source(options.labels), reading, self.corpus)
        if not (self.labels and self.labels.has_labels):
            self.corpus = Corpus(job.sources, of_corpus, job.helper_files)
        refuse_idle_options(options, self.corpus, self.labels)
        if not self.labels:
            self.corpus.warn_of_odd_labels()

    def is_input(self, path: str) -> bool:
        return self.corpus.has_file(path) or self._job.is_input(path)

    def summary(self, notes: Notes) -> ReadingSummary:
        text_fields = list(self.corpus.text_fields)
        return ReadingSummary(
            text_fields if set(text_fields) - {"text"} else [],
            self._options.labels,
            self.labels.joined_on if self.labels else None,
            dict(sorted(self.corpus.skipped.items())),
            notes.left_out,
            notes.with_markup > _MARKUP_IS_FREQUENT * notes.sampled and not self.analyzer.strip_html,
            dict(self._grouper.lost) if self._grouper else {},
        )

    def scan(self, needs: Literal["statistics", "rows", "sequences"]) -> Scan:
        scan = self.scan_silently(needs)
        self.finish(scan.notes, scan.documents, with_names=needs != "statistics")
        return scan

    def scan_silently(self, needs: Literal["statistics", "rows", "sequences"], examine: Examine | None = None) -> Scan:
        # A chunk is so many words, so a character tokenizer needs the chunks to be cut before it counts.
        chunking = self.chunking if self.analyzer.splitter.joiner == " " else None
        extras = Extras(examine, chunking, tuple(self.corpus.reading.saved_fields.values()))
        with self.suggesting_an_encoding():
            shards = self.shards(leave_chunks_uncut=chunking is not None)
            return scan_shards(shards, self.analyzer, self, needs, cache(self.corpus.size), extras)

    def require_fields(self, notes: Notes, documents: int = 1) -> None:
        """Once all is read: fails if a field is unknown, or if a pattern or a condition matched nothing."""
        pattern, left_out = self.corpus.reading.compiled_id_pattern, notes.left_out
        self.corpus.require_fields(notes, [*(self.labels.fields if self.labels else ()), *self._pattern_fields])
        if pattern and notes.ids_without_pattern and not notes.ids_with_pattern:
            raise TextvecError(
                f"{spelled(id_pattern=pattern.pattern)} matches no id. The first file is {self.corpus.files[0].name}."
            )
        if not documents and left_out.outside_where and not (left_out.outside_part or left_out.short_tails):
            conditions = " and ".join(spelled(where=each) for each in self._options.where)
            hint = " All conditions must hold; for either of two values, write 'FIELD~^(A|B)$'."
            raise TextvecError(
                f"{self.corpus}: no documents match {conditions}. Check the field, the value and its case."
                + hint * (len(self._options.where) > 1)
            )

    def finish(self, notes: Notes, documents: int, with_names: bool) -> None:
        """Once all is read: fails if nothing was, and warns of what was passed over."""
        self.require_fields(notes, documents)
        if not documents:
            raise TextvecError(f"{self.corpus}: no documents{self._why_no_documents(notes)}")
        if missing := notes.without_text:
            warn(f"{plural(missing, 'record')} had no text (missing, null or NaN). Such a record is an empty document.")
        if empty := notes.left_out.empty_rows:
            warn(f"Passed over {plural(empty, 'row')} of empty cells between records; later rows move up.")
        for name in sorted(notes.nested) if with_names else ():
            warn(f"Where {name} is a list or an object, it is left out. A nested field is named as a.b.")
        if unmatched := notes.ids_without_pattern:
            warn(f"{named('id_pattern')} does not match {plural(unmatched, 'id')}, whose fields are missing.")
        if notes.broken:
            warn(f"Skipped {plural(notes.broken, 'broken record')}. The first: {notes.first_broken[0]}.")

    @contextmanager
    def suggesting_an_encoding(self) -> Iterator[None]:
        try:
            yield
        except Undecodable as error:
            remedy = f"Name the encoding, as in {spelled(encoding='latin-1')}."
            if not self.corpus.reading.is_utf8:
                remedy = "Name another encoding."
            elif is_partly_utf8(self.corpus.files):
                remedy = "Other text here is UTF-8, which another encoding would garble, so save this as UTF-8 too."
            raise TextvecError(
                f"{error} {remedy} To read past bad bytes, use {spelled(decode_error='replace')}."
            ) from error

    def shards(self, leave_chunks_uncut: bool = False) -> Iterator[Shard]:
        """The documents that become rows."""
        reading, by_record = self.corpus.reading, self._by_record or ByRecord()
        paths = [source.path for source in self.corpus.sources if source.is_file or source.is_folder]
        shards = self.start(self.corpus.shards(self.streams), paths, self.corpus.expected_shards())
        if reading.decode_error == MARK_BAD_BYTES:
            shards = changed(shards, without_bad_bytes)
        shards = chosen_documents(shards, reading, self.labels, by_record.screen, self)
        if reading.group_by is not None:
            from textvec_cli.pipeline.grouping import Grouper

            self._grouper = Grouper(reading, self.require_fields)
            return self._grouper.group(shards, self)
        if (chunking := self.chunking) is None:
            return shards
        words = self.analyzer if leave_chunks_uncut else Analyzer(fold=True)
        shards = chunking.with_whole_chunks(shards, words)
        return shards if leave_chunks_uncut else changed(shards, partial(chunking.as_documents, analyzer=words))

    @property
    def chunking(self) -> "Chunking | None":
        if self._options.chunk is None:
            return None
        from textvec_cli.pipeline.chunks import Chunking

        return Chunking(self._options.chunk, self._options.drop_tail)

    @property
    def _pattern_fields(self) -> list[str]:
        pattern = self.corpus.reading.compiled_id_pattern
        return list(pattern.groupindex) if pattern else []

    def _why_no_documents(self, notes: Notes) -> str:
        if notes.left_out.flagged and not notes.left_out.outside_part:
            return ": the findings flag every record."
        if notes.left_out.outside_part:
            return f" fall in {spelled(part=self._options.part)}. Widen the range."
        if notes.left_out.short_tails:
            return f" have {self._options.chunk:,} words. Lower {named('chunk')}, or leave out {named('drop_tail')}."
        if notes.first_broken:
            return f": every record is broken. The first: {notes.first_broken[0]}. Check {named('input_format')}."
        return ": it has no records. Check the path, or the command that feeds the pipe."

"""Opening a corpus and its file of labels, and refusing the reading options that would have no effect on them."""

from dataclasses import replace
from typing import NamedTuple

from textvec_cli.corpus.advice import suggesting_an_encoding
from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.decoding import MARK_BAD_BYTES
from textvec_cli.corpus.files.folders import matches_something
from textvec_cli.corpus.files.listing import excluded_by
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.long_texts import Cutting
from textvec_cli.corpus.records import WhichRecords
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, named, warn
from textvec_cli.options.reading import BINARY_FORMATS, FORMAT_BY_SUFFIX, ReadingOptions
from textvec_cli.pipeline.choosing import Step
from textvec_cli.pipeline.job import Job
from textvec_cli.storage.loading import kind_of
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.unicode import folded
lazy from textvec_cli.corpus.label_files import LabelFile
lazy from textvec_cli.pipeline.choosing.where import Condition

SHARD_BYTES = 2 << 20
_WITH_PARTS = frozenset({"excel", "json"})  # the formats that may have several sheets or keys
_CHARACTER_SHARDS_ARE_SMALLER_BY = 4  # n-grams of characters give ten times as many terms as words do
_CLUSTER_SHARDS_ARE_LARGER_BY = 4  # each starts with an empty lexicon


class ByRecord(NamedTuple):
    """For a command that works record by record: each document comes whole, with its file and line."""

    takes_fragments: bool = False  # then a long file comes in fragments all the same, unless it is grouped or chunked
    goes_past_broken: bool = False  # then bad bytes spoil only the record that holds them, too
    with_own_fields: bool = False
    takes_all_prose: bool = False  # as in `Reading`
    with_parts: bool = False
    screen: Step | None = None  # a step of the command's own, which comes before `--where`
    reports_for_itself: bool = False  # then the run gives no warnings, and an empty corpus is no error


def corpus_and_labels(
    job: Job, analyzer: Analyzer, by_record: ByRecord | None, is_on_cluster: bool
) -> tuple[Corpus, LabelFile | None]:
    options = _without_clashes(job.reading)
    for source in job.sources:
        if (kind := kind_of(source)) != "corpus":
            raise TextvecError(f"{source} is a {kind}, and a corpus is needed here. Give the documents themselves.")
    shard_bytes = SHARD_BYTES * (_CLUSTER_SHARDS_ARE_LARGER_BY if is_on_cluster else 1)
    if analyzer.splitter.joiner != " " and analyzer.ngram_range[1] > 1:
        shard_bytes //= _CHARACTER_SHARDS_ARE_SMALLER_BY
    reading = Reading(**vars(options), shard_bytes=shard_bytes, cutting=Cutting(analyzer))
    of_corpus, labels = _for_the_command(reading, by_record), None
    if options.labels:
        of_corpus = replace(of_corpus, records=None) if _names_the_sheet_of_labels(options, job) else of_corpus
        corpus = Corpus(job.sources, replace(of_corpus, label_field=None, label_from=None), job.helper_files)
        labels = _label_file(Source(options.labels), reading, corpus)
    if not (labels and labels.has_labels):
        corpus = Corpus(job.sources, of_corpus, job.helper_files)
    _refuse_idle_options(options, corpus, labels)
    if not labels:
        corpus.warn_of_odd_labels()
    return corpus, labels


def _names_the_sheet_of_labels(options: ReadingOptions, job: Job) -> bool:
    """`--records` is for the corpus, unless only the labels are in a workbook or a .json file."""
    labels, *corpora = (FORMAT_BY_SUFFIX.get(each.suffix) for each in (Source(options.labels or ""), *job.sources))
    return labels in _WITH_PARTS and _WITH_PARTS.isdisjoint([*corpora, options.input_format])


def _label_file(source: Source, reading: Reading, corpus: Corpus) -> LabelFile:
    if corpus.formats & {"csv", "tsv"}:
        reading = replace(reading, delimiter=None)  # the label file's header shows its own
    can_be_named = corpus.reading.records is None and not corpus.formats & _WITH_PARTS
    try:
        with suggesting_an_encoding(corpus.files, reading):
            return LabelFile(source, reading if can_be_named else replace(reading, records=None), corpus)
    except WhichRecords as error:
        if can_be_named:
            raise
        raise TextvecError(
            f"{source} has several sheets or lists, and {named('records')} is for the corpus. "
            "Save the labels as a file of their own."
        ) from error


def _without_clashes(options: ReadingOptions) -> ReadingOptions:
    if options.input_format != "fasttext":  # which is read a line at a time too
        options = options.one_of("input_format", "lines")
        options = replace(options, input_format="lines") if options.lines else options
    options = options.one_of("chunk", "group_by")
    return options if options.chunk else options.without(["drop_tail"], f"without {named('chunk')}")


def _for_the_command(reading: Reading, by_record: ByRecord | None) -> Reading:
    if by_record is None:
        return replace(reading, with_places=bool(reading.where or reading.group_by))
    is_cut = by_record.takes_fragments and reading.chunk is None and reading.group_by is None
    reading = replace(reading, cutting=reading.cutting if is_cut else None)
    reading = replace(reading, with_places=True, with_own_fields=by_record.with_own_fields)
    reading = replace(reading, takes_all_prose=by_record.takes_all_prose, with_parts=by_record.with_parts)
    if not by_record.goes_past_broken:
        return reading
    decode_error = MARK_BAD_BYTES if reading.decode_error == "strict" else reading.decode_error
    return replace(reading, on_error="skip", decode_error=decode_error)


def _refuse_idle_options(options: ReadingOptions, corpus: Corpus, labels: LabelFile | None) -> None:
    formats = corpus.formats
    folders = [source for source in corpus.sources if source.holds_files]
    if not folders:
        options.without(["glob", "exclude"], "unless a corpus is a folder")
    for pattern in options.exclude if options.is_typed("exclude") else ():
        if not corpus.skipped[excluded_by(pattern)] and not matches_something(pattern, folders, corpus.reading):
            example = corpus.files[0].name
            message = f"{excluded_by(pattern)} matches nothing. Paths start inside the folder: {example}"
            if "/" in pattern:  # it names a place, so it is more likely a slip than a precaution
                raise TextvecError(message)
            warn(message)
    if not formats & {"csv", "tsv"}:
        of_the_labels = [] if labels and labels.is_table else ["delimiter", "quotes", "escape"]
        reason = f"unless the input is CSV or TSV; {named('input_format')} says that it is"
        options.without([*["header"] * ("excel" not in formats), *of_the_labels], reason)
    if corpus.reading.records is not None and not formats & {"jsonl", *_WITH_PARTS}:
        options.without(["records"], "unless the input is a workbook or JSON")
    may_lack_dates = options.date_format is not None and options.group_by is None
    if may_lack_dates and not any(Condition.parse(each).period for each in options.where):
        options.without(["date_format"], f"without {named('group_by')}, or a date in {named('where')}")
    if not labels:
        options.without(["label_order"], f"without {named('labels')}")
    if formats <= BINARY_FORMATS and not labels and not any(file.member for file in corpus.files):
        options.without(["encoding", "decode_error"], "on Parquet, Arrow and workbooks, which are always Unicode")
    if labels and labels.has_labels:
        options.without(["label_from"], f"with {named('labels')}")
    if labels and not labels.is_table:
        options.without(["label_field"], "with a file of a label a line")
    if options.is_typed("label_from"):
        options.without(["label_field"], f"with {named('label_from')}")
    if formats <= {"text", "lines"}:
        of_tables = [] if labels and labels.is_table else ["id_field", "label_field"]
        of_ids, label = corpus.reading.compiled_id_pattern, corpus.reading.label_name
        if corpus.has_folder_field(label) or (of_ids and folded(label) in map(folded, of_ids.groupindex)):
            of_tables = [name for name in of_tables if name != "label_field"]
        reason = f"on plain text, which has no records; if this is a table or JSON, {named('input_format')} says so"
        options.without(["text_field", "on_error", *of_tables], reason)

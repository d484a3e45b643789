"""Refusing the reading options that would have no effect on this corpus."""

from typing import TYPE_CHECKING

from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.files.folders import matches_something
from textvec_cli.corpus.files.listing import excluded_by
from textvec_cli.errors import TextvecError, named, warn
from textvec_cli.options.reading import ReadingOptions
from textvec_cli.text.unicode import folded

if TYPE_CHECKING:
    from textvec_cli.corpus.labels import LabelFile


def refuse_idle_options(options: ReadingOptions, corpus: Corpus, labels: "LabelFile | None") -> None:
    formats = corpus.formats
    folders = [source for source in corpus.sources if source.holds_files]
    if not folders:
        options.without(["glob", "exclude"], "unless a corpus is a folder")
    for pattern in options.exclude if options.is_typed("exclude") else ():
        if not corpus.skipped[excluded_by(pattern)] and not matches_something(pattern, folders, options.exclude):
            example = corpus.files[0].name
            message = f"{excluded_by(pattern)} matches nothing. Paths start inside the folder: {example}"
            if "/" in pattern:  # it names a place, so it is more likely a slip than a precaution
                raise TextvecError(message)
            warn(message)
    if not formats & {"csv", "tsv"}:
        of_the_labels = [] if labels and labels.is_table else ["delimiter", "quotes"]
        reason = f"unless the input is CSV or TSV; {named('input_format')} says that it is"
        options.without(["header", *of_the_labels], reason)
    if options.date_format is not None and options.group_by is None:
        from textvec_cli.corpus.conditions import Condition

        if not any(Condition.parse(each).period for each in options.where):
            options.without(["date_format"], f"without {named('group_by')}, or a date in {named('where')}")
    if not labels:
        options.without(["label_order"], f"without {named('labels')}")
    if formats == {"parquet"} and not labels:
        options.without(["encoding", "decode_error"], "on Parquet, which is always UTF-8")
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

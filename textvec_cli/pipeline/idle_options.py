"""Refusing the reading options that would have no effect on this corpus."""

from typing import TYPE_CHECKING

from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.files.folders import matches_something
from textvec_cli.errors import TextvecError, warn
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
        if not corpus.skipped[f"--exclude {pattern}"] and not matches_something(pattern, folders):
            message = f"--exclude {pattern} matches nothing. Paths start inside the folder: {corpus.files[0].name}"
            if "/" in pattern:  # it names a place, so it is more likely a slip than a precaution
                raise TextvecError(message)
            warn(message)
    if not formats & {"csv", "tsv"}:
        of_the_labels = [] if labels and labels.is_table else ["delimiter", "quotes"]
        options.without(["header", *of_the_labels], "unless the input is CSV or TSV; --input-format says that it is")
    if not labels:
        options.without(["label_order"], "without --labels")
    if formats == {"parquet"} and not labels:
        options.without(["encoding", "decode_error"], "on Parquet, which is always UTF-8")
    if labels and labels.has_labels:
        options.without(["label_from"], "with --labels")
    if labels and not labels.is_table:
        options.without(["label_field"], "with a file of a label a line")
    if options.is_typed("label_from"):
        options.without(["label_field"], "with --label-from")
    if formats <= {"text", "lines"}:
        of_tables = [] if labels and labels.is_table else ["id_field", "label_field"]
        of_ids, label = corpus.reading.compiled_id_pattern, corpus.reading.label_name
        if corpus.has_folder_field(label) or (of_ids and folded(label) in map(folded, of_ids.groupindex)):
            of_tables = [name for name in of_tables if name != "label_field"]
        reason = "on plain text, which has no records; if this is a table or JSON, --input-format says so"
        options.without(["text_field", "on_error", *of_tables], reason)

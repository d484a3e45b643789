"""Signs that a corpus is about to be read in a way that the user did not mean."""

import shlex
from collections.abc import Sequence
from contextlib import suppress

from textvec_cli.corpus.decoding import utf8_evidence
from textvec_cli.corpus.disguised_records import (
    first_lines,
    is_running_text,
    json_records_in,
    looks_like_json,
    table_options,
)
from textvec_cli.corpus.files.folders import File
from textvec_cli.corpus.files.kinds import NOT_TEXT
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.files.splits import split_named_by
from textvec_cli.errors import TextvecError, named, plural, some, spelled, warn

_TAR_SUFFIXES = (".tar", ".tgz", ".tbz2", ".txz")
_PROSE_SUFFIXES = (".txt", ".md", ".rst")
_FEW_FILES = 12
_MANY_LINES = 10
_SHORT_LINE_BYTES = 500
_BYTES_TO_SURVEY = 64 << 20


def refuse_if_not_text(source: Source) -> None:
    """Raises an error if a file named on the command line has a suffix such as .tar or .pdf."""
    if source.suffix in _TAR_SUFFIXES:
        raise TextvecError(
            f"{source}: a tar archive cannot be read in the order of its paths. "
            f"Unpack it with `tar xf {shlex.quote(source.path)}`, and give the folder."
        )
    if source.suffix in NOT_TEXT:
        raise TextvecError(
            f"{source}: a {source.suffix} file is not plain text. "
            f"Extract its text, or use {spelled(input_format='text')}."
        )


def refuse_records_as_texts(files: Sequence[File]) -> None:
    """Raises an error if files that are about to be read as text all start like JSON records or like TSV tables."""
    if any(file.format != "text" for file in files[:_FEW_FILES]):
        return
    sources = [source for file in files[:_FEW_FILES] if (source := file.source()).is_file]
    # One JSON object under a suffix such as .map or .ipynb is likely a document.
    may_be_json = sources and not any(source.name.endswith(".txt") for source in sources)
    if may_be_json and all(json_records_in(source.head()) > bool(source.suffix) for source in sources):
        raise looks_like_json(str(sources[0]))
    options = ""
    for source in sources:
        lines = [] if source.suffix in _PROSE_SUFFIXES else first_lines(source.head())
        if not (len(lines) > 1 and (options := table_options(lines))):
            return
    if options:
        raise TextvecError(
            f"{sources[-1]}: this looks like a table, but its name does not say so. "
            f"Use {options}. To read a file as one document, use {spelled(input_format='text')}."
        )


def warn_of_short_lines(files: list[File]) -> None:
    if len(files) > _FEW_FILES or any(file.format != "text" for file in files):
        return
    heads = [source.head() for file in files if (source := file.source()).is_file]
    lines = [line for head in heads for line in first_lines(head)]
    if len(lines) < _MANY_LINES * len(files) or sum(map(len, lines)) > _SHORT_LINE_BYTES * len(lines):
        return
    if not (options := table_options(lines)):
        if 2 * sum(map(is_running_text, heads)) > len(heads):
            return
        by_name = len(files) > 1 and all("/" not in file.name for file in files)
        options = spelled(lines=True, label_from="filename") if by_name else spelled(lines=True)
    warn(f"Read as {plural(len(files), 'document')} of many short lines. If each line is a document, use {options}.")


def warn_of_odd_labels(files: list[File], labels: list[str | None]) -> None:
    distinct = set(labels)
    if None in distinct and len(distinct) > 1:
        loose = [file.name for file, label in zip(files, labels, strict=True) if label is None]
        warn(
            f"These files lie outside the label folders and get no label: {some(loose)}. "
            f"{named('exclude')} leaves them out."
        )
    if (names := sorted(filter(None, distinct))) and all(map(split_named_by, names)):
        warn(
            f"The labels are splits, not classes: {some(names)}. "
            f"{spelled(label_from='folder:2')} takes the folders below them."
        )


def is_partly_utf8(files: Sequence[File]) -> bool:
    """Whether the corpus has enough valid UTF-8 that reading it in another encoding would garble some of it.

    Text in other encodings is only rarely valid UTF-8 by accident.
    """
    valid = invalid = 0
    bytes_left = _BYTES_TO_SURVEY
    for source in (file.source() for file in files if file.format != "parquet"):
        with suppress(TextvecError):
            for chunk in source.chunks() if source.is_file and bytes_left > 0 else ():
                characters, bad_bytes = utf8_evidence(chunk)
                valid, invalid, bytes_left = valid + characters, invalid + bad_bytes, bytes_left - len(chunk)
                if bytes_left <= 0:
                    break
    return valid * 4 > invalid

"""Signs that a corpus is about to be read in a way that the user did not mean, and what to tell them."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
lazy import csv

from textvec_cli.corpus.decoding import Undecodable, utf8_evidence
from textvec_cli.corpus.files.folders import DOCUMENTS, NOT_TEXT, File
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.files.splits import split_named_by
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, named, plural, some, spelled, warn
from textvec_cli.options.reading import BINARY_FORMATS
from textvec_cli.text.unicode import folded

_TAR_SUFFIXES = (".tar", ".tgz", ".tbz2", ".txz")
_PROSE_SUFFIXES = (".txt", ".md", ".rst")
_FEW_FILES = 12
_MANY_LINES = 10
_SURE_WIDTH = 4
_SHORT_LINE_BYTES = 500
_BYTES_TO_SURVEY = 64 << 20


def refuse_if_not_text(source: Source, input_format: str | None) -> None:
    """Raises an error if a file named on the command line has a suffix such as .tar or .pdf."""
    if source.suffix in _TAR_SUFFIXES and input_format != "text":
        raise TextvecError(
            f"{source}: a tar archive cannot be read in the order of its paths. "
            f"Unpack it with `tar xf {shlex.quote(source.path)}`, and give the folder."
        )
    if source.suffix in DOCUMENTS and input_format is None:
        raise TextvecError(
            f"{source}: textvec cannot read a {source.suffix} file. Save it as plain text, in a .txt file."
        )
    if source.suffix in NOT_TEXT and input_format is None:
        raise TextvecError(
            f"{source}: a {source.suffix} file is not plain text. Extract its text. "
            f"If it is text in spite of its name, use {spelled(input_format='text')}."
        )


def refuse_records_as_texts(files: Sequence[File], encoding: str) -> None:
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
        rows = table_rows(source.head().decode(encoding, "ignore"), is_whole=len(source.head()) < _HEAD_BYTES)
        # Many texts with two or three cells a line are more likely transcripts, of a speaker and their words.
        may_be_prose = source.suffix in _PROSE_SUFFIXES and rows and len(rows[0]) < _SURE_WIDTH
        if not rows or (may_be_prose and (len(files) > _FEW_FILES or len(rows) < _MANY_LINES)):
            return
        options = table_options(rows)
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


@contextmanager
def suggesting_an_encoding(files: Sequence[File], reading: Reading) -> Iterator[None]:
    """Adds a remedy to an error of decoding. Which one is right depends on the rest of the corpus."""
    try:
        yield
    except Undecodable as error:
        remedy = (
            f"Name the encoding, as in {spelled(encoding='latin-1')}, if the text is Western European. "
            "Cyrillic is often cp1251, Japanese cp932, and Chinese gb18030."
        )
        if not reading.is_utf8:
            remedy = "Name another encoding."
        elif _is_partly_utf8(files):
            remedy = "Other text here is UTF-8, which another encoding would garble, so save this as UTF-8 too."
        raise TextvecError(
            f"{error} {remedy} To read past bad bytes, use {spelled(decode_error='replace')}."
        ) from error


def _is_partly_utf8(files: Sequence[File]) -> bool:
    """Whether the corpus has enough valid UTF-8 that reading it in another encoding would garble some of it.

    Text in other encodings is only rarely valid UTF-8 by accident.
    """
    valid = invalid = 0
    bytes_left = _BYTES_TO_SURVEY
    for source in (file.source() for file in files if file.format not in BINARY_FORMATS):
        with suppress(TextvecError):
            for chunk in source.chunks() if source.is_file and bytes_left > 0 else ():
                characters, bad_bytes = utf8_evidence(chunk)
                valid, invalid, bytes_left = valid + characters, invalid + bad_bytes, bytes_left - len(chunk)
                if bytes_left <= 0:
                    break
    return valid * 4 > invalid


FASTTEXT_PREFIX = b"__label__"

_HEAD_BYTES = 1 << 16
_JSON_OBJECT_START = rb'\s*\{\s*"[^"\n]*"\s*:'
_JSON_LINE = _JSON_OBJECT_START + rb".*\}\s*"
_MARGINS = range(40, 133)  # the widths at which text is wrapped
_PARAGRAPH_WIDTH = 220  # few sentences, tweets or headlines are longer
_SENTENCE_END = r"[.!?…:;。！？]\W*$|[-—]\W?$"
_DIALOGUE_START = r"[\s\"'“‘„«»—–-]"


def first_lines(head: bytes) -> list[bytes]:
    """Returns the complete, non-blank lines at the start of a file."""
    lines = head[:_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").split(b"\n")
    return [line for line in (lines[:-1] if len(head) > _HEAD_BYTES else lines) if line.strip()]


def is_running_text(head: bytes) -> bool:
    """Whether the lines at the start of a file are those of one text, such as a novel or a speech."""
    every_line = head[:_HEAD_BYTES].decode(errors="ignore").strip().split("\n")
    lines = [line.rstrip() for line in every_line if line.strip()]
    if not lines:
        return False

    def share(test: Callable[[str], object]) -> float:
        return sum(map(bool, map(test, lines))) / len(lines)

    widths = sorted(map(len, lines))
    margin, blank_lines = widths[len(widths) * 9 // 10], len(every_line) - len(lines)
    ends_a_sentence = re.compile(_SENTENCE_END).search
    # Wrapped lines stop just short of a margin, and in the middle of a sentence.
    wrapped = share(lambda line: 0.85 * margin <= len(line) <= 1.1 * margin and not ends_a_sentence(line[-8:]))
    if (margin in _MARGINS and wrapped > 0.4) or blank_lines > len(lines) / 10:
        return True
    # Otherwise a line may be a paragraph. Those end as sentences do, and hold dialogue or stand in sections.
    has_dialogue = share(re.compile(_DIALOGUE_START).match) > 0.1
    has_title = not ends_a_sentence(lines[0][-8:]) or lines[0].isupper()
    has_sections = blank_lines > len(lines) / 20 or (margin > _PARAGRAPH_WIDTH and (has_title or blank_lines > 0))
    return share(lambda line: ends_a_sentence(line[-8:])) > 0.66 and (has_dialogue or has_sections)


def refuse_records_as_one_text(head: bytes, place: str) -> None:
    """Raises an error if a file that is about to be read as one document holds fastText or JSON records.

    `head` is the start of a file whose format the user has not given.
    """
    if FASTTEXT_PREFIX in head[:_HEAD_BYTES]:
        refuse_fasttext(first_lines(head), place)
    if not place.endswith(".txt") and json_records_in(head) > 1:
        raise looks_like_json(place)


def json_records_in(head: bytes) -> int:
    """Returns how many JSON records the start of a file seems to hold.

    That is 0 if it does not start with a JSON object, the number of lines if each line is an object, and otherwise 1.
    The last line is not checked, since it may be cut short.
    """
    if not re.match(rb"(\xef\xbb\xbf)?(\s*\[)?" + _JSON_OBJECT_START, head):
        return 0
    lines = first_lines(head)
    return len(lines) if lines and all(re.fullmatch(_JSON_LINE, line) for line in lines[:-1]) else 1


def looks_like_json(place: str) -> TextvecError:
    return TextvecError(
        f"{place}: this looks like JSON records, but its name does not say so. "
        f"Use {spelled(input_format='jsonl')}. To read a file as one document, use {spelled(input_format='text')}."
    )


def refuse_fasttext(lines: list[bytes], place: str) -> None:
    filled = [line for line in lines if line.strip()]
    labelled = sum(line.startswith(FASTTEXT_PREFIX) or line.split()[-1].startswith(FASTTEXT_PREFIX) for line in filled)
    if 2 * labelled > len(filled):
        raise TextvecError(
            f"{place}: its lines have fastText labels, which would be counted as words. "
            f"Use {spelled(input_format='fasttext')}."
        )


def table_rows(head: str, is_whole: bool) -> list[list[str]]:
    """Returns the first rows of a file if tabs part its lines into equally many cells, and else no rows."""
    if "\t" not in head:
        return []
    lines = head.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    with suppress(csv.Error):
        for quoting in (csv.QUOTE_NONE, csv.QUOTE_MINIMAL):
            rows = [row for row in csv.reader(lines, delimiter="\t", quoting=quoting) if "".join(row).strip()]
            rows = rows if is_whole else rows[:-1]
            width = len(rows[0]) - (rows[0][-1] == "") if len(rows) > 1 else 0  # a row may end in a tab
            if width > 1 and all(len(row) >= width and row[0] and not any(row[width:]) for row in rows):
                return [row[:width] for row in rows]
    return []


def table_options(rows: list[list[str]]) -> str:
    """Returns the options that would read these rows as a TSV."""
    if len(rows[0]) > 2 or "text" in map(folded, rows[0]):  # if need be, the next message lists the columns
        return spelled(input_format="tsv")
    columns = list(zip(*rows, strict=True))
    text = max(range(2), key=lambda place: sum(map(len, columns[place])))
    label = {"label_field": str(2 - text)} if len(set(columns[1 - text])) < len(rows) else {}
    return spelled(input_format="tsv", header=False, text_field=str(text + 1), **label)

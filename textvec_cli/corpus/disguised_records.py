"""Files that are about to be read as text, but that hold records: JSON, a table or fastText's lines."""

import re
from collections.abc import Callable

from textvec_cli.errors import TextvecError, spelled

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


def table_options(lines: list[bytes]) -> str:
    """Returns the options that would read these lines as a TSV, or "" if they do not look like one."""
    rows = [line.rstrip(b"\r").split(b"\t") for line in lines]
    if len({len(row) for row in rows}) > 1 or len(rows[0]) < 2 or not all(row[0] for row in rows):
        return ""
    if b"text" in (cell.strip().lower() for cell in rows[0]):
        return spelled(input_format="tsv")
    columns = list(zip(*rows, strict=True))
    text = max(range(len(columns)), key=lambda place: sum(map(len, columns[place])))
    has_labels = len(columns) == 2 and len(set(columns[1 - text])) < len(rows)
    label = {"label_field": str(2 - text)} if has_labels else {}
    return spelled(input_format="tsv", header=False, text_field=str(text + 1), **label)

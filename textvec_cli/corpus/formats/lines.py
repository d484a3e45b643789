"""A document a line: plain lines, and fastText's, which have labels such as `__label__tea` among their words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat, starmap

from textvec_cli.corpus.advice import FASTTEXT_PREFIX, refuse_fasttext
from textvec_cli.corpus.decoding import MOST_LINES, SAMPLE_LINES, Lines, line_blocks, marking_the_last
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.records import Records
from textvec_cli.corpus.settings import Reading


@dataclass
class TextLines:
    lines: Lines
    is_last: bool  # blank lines are documents, except at the end of the file

    @property
    def size(self) -> int:
        """A line costs memory however short it is, so blocks of many must not be bundled as small ones."""
        return max(self.lines.size, self.lines.line_endings * self.lines.reading.shard_bytes // MOST_LINES)

    def parse(self, sample: bool = False) -> Records:
        records = self.as_they_are(sample)
        first_lines = list(records.columns["text"][:SAMPLE_LINES])
        if any(FASTTEXT_PREFIX in line for line in first_lines):
            refuse_fasttext(first_lines, self.lines.place)
        return records

    def as_they_are(self, sample: bool) -> Records:
        texts = list(map(bytes.rstrip, self.lines.split(SAMPLE_LINES if sample else None), repeat(b"\r\n")))
        while self.is_last and texts and not texts[-1].strip():
            texts.pop()
        numbers = range(self.lines.first_line, self.lines.first_line + len(texts))
        return Records({"text": texts}, numbers, self.lines.size, is_utf8=True)


_LABEL = re.compile(rb"%s(?<!\S%s)(\S+)\s*" % (FASTTEXT_PREFIX, FASTTEXT_PREFIX))


@dataclass
class FastTextLines(TextLines):
    def parse(self, sample: bool = False) -> Records:
        records = self.as_they_are(sample)
        texts, labels = [], []
        for line in records.columns["text"]:
            parts = _LABEL.split(line)
            texts.append(b"".join(parts[::2]))
            labels.append(b",".join(sorted(set(parts[1::2]))).decode())  # several labels make one class
        return replace(records, columns={"text": texts, "label": labels})


def read_lines(source: Source, reading: Reading, has_labels: bool) -> Iterator[TextLines]:
    return starmap(FastTextLines if has_labels else TextLines, marking_the_last(line_blocks(source, reading)))

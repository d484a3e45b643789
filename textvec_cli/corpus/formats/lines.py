"""A document a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat, starmap

from textvec_cli.corpus.disguised_records import FASTTEXT_PREFIX, refuse_fasttext
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.line_blocks import MOST_LINES, SAMPLE_LINES, Lines, line_blocks, marking_the_last
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import Records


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


def read(source: Source, reading: Reading) -> Iterator[TextLines]:
    return starmap(TextLines, marking_the_last(line_blocks(source, reading)))

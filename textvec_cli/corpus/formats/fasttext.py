"""fastText's training format: a document a line, with words such as `__label__tea` as its labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap

from textvec_cli.corpus.disguised_records import FASTTEXT_PREFIX
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.formats.lines import TextLines
from textvec_cli.corpus.line_blocks import line_blocks, marking_the_last
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import Records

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


def read(source: Source, reading: Reading) -> Iterator[FastTextLines]:
    return starmap(FastTextLines, marking_the_last(line_blocks(source, reading)))

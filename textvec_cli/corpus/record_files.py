"""From one file of records to its shards."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from textvec_cli.corpus.documents import Shard
from textvec_cli.corpus.fields import Fields, RecordShard
from textvec_cli.corpus.files.folders import File
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.formats import read_records
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import Records, column
from textvec_cli.corpus.text_field import choose_text_fields, fields_with_values


class RecordFile(NamedTuple):
    file: File
    label: str | None  # from its path
    reading: Reading
    is_one_of_several: bool  # corpora, so that its name has to be part of each id

    def shards(self, pipe: Source | None = None) -> Iterator[Shard | str]:
        """If the text field is chosen for the user, its name comes first."""
        file, reading, source = self.file, self.reading, pipe or self.file.source()
        blocks = read_records(file.format, source, reading)
        if (first := next(blocks, None)) is None:
            return
        sample = first.parse(sample=True)
        text = ("text",) if sample.is_utf8 else choose_text_fields(sample, str(source), reading)
        if sample.numbers and not reading.text_field:
            yield text[0]
        has_own_labels = column(sample.columns, reading.label_name) is not None
        file_label = None if has_own_labels and not reading.label_from else self.label
        id_prefix = f"{file.name}/" if self.is_one_of_several else ""
        weighed = None if reading.text_field or text == ("text",) else fields_with_values(sample)
        fields = Fields(source.place, file.name, reading, text, id_prefix, file_label, weighed)
        for block in chain([first], blocks):
            if not isinstance(block, Records):
                yield RecordShard(block, fields)
            elif file.format.startswith("json"):  # its values may be nested too deeply to pickle
                yield fields.documents(block)
            else:
                yield RecordShard(fields.without_other_fields(block), fields)

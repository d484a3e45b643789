"""The columns of an exported table or Parquet file, which are known only once every record has been seen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from textvec_cli.corpus.originals import Record, key_for, unused_key
from textvec_cli.storage.outgoing import Outgoing


@dataclass
class Columns:
    own: dict[str, str] = field(default_factory=dict)  # each key of the records, with its name in a header
    added: dict[str, None] = field(default_factory=dict)
    plain: dict[str, None] = field(default_factory=dict)  # the keys of the documents that have no record

    @classmethod
    def of(cls, outgoing: Iterable[Outgoing]) -> Self:
        columns, last_block = cls(), None
        for original, added in outgoing:
            (columns.added if original else columns.plain).update(dict.fromkeys(added))
            if original is None:
                continue
            block = original.block
            if block is not last_block and (block.header or block.source.arrow):
                columns.own |= block.header or {name: name for name in block.source.arrow.schema.names}
            if block.source.objects or original.row in block.changed:
                columns.own |= {key: key for key in original.record if key not in columns.own}
            last_block = block
        return columns

    @classmethod
    def union(cls, parts: Iterable[Self]) -> Self:
        columns = cls()
        for part in parts:
            columns.own |= part.own
            columns.added |= part.added
            columns.plain |= part.plain
        return columns

    def key(self, name: str) -> str:
        """The column that an added value goes into."""
        return key_for(name, self.own) or name

    def moved(self) -> dict[str, str]:
        """For each column of the records that gets other values: the column that keeps its own."""
        moved: dict[str, str] = {}
        for key in dict.fromkeys(map(self.key, self.added)):
            if key in self.own:
                moved[key] = unused_key(key, {*self.own, *self.added, *moved.values()})
        return moved

    def header(self) -> dict[str, str]:
        """Every column's key, with its name. The records' own columns come first."""
        others = [*map(self.key, self.plain | self.added), *self.moved().values()]
        return self.own | {key: key for key in others if key not in self.own}

    def rows(self, outgoing: Sequence[Outgoing], records: Iterable[Record]) -> list[dict[str, Any]]:
        """Each record with what is added to it."""
        moved, key_of = self.moved(), {name: self.key(name) for name in self.plain | self.added}
        return [
            record
            | {kept_as: record.get(key) for key, kept_as in moved.items()}
            | {key_of[name]: value for name, value in added.items()}
            for record, (_, added) in zip(records, outgoing, strict=True)
        ]

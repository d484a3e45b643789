"""The one way through a corpus: a function is called on the documents of each shard, wherever that shard is read."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from textvec_cli.corpus.documents import Documents, Notes, Shard
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref

T = TypeVar("T")
Kept = TypeVar("Kept")


@dataclass
class DocumentStream:
    """Documents that have yet to be read. They can be gone through once.

    The function runs on the workers, so it must be picklable. Its results come in the order of the corpus.
    """

    shards: Iterable[Shard]
    runner: Runner
    notes: Notes = field(default_factory=Notes)  # the summed notes of the shards read so far
    #: The whole pass runs inside this. It may reword an error, or check the notes once the last shard has been read.
    review: AbstractContextManager[None] = field(default_factory=nullcontext)
    #: A callback that takes the number of bytes read so far.
    progress: Callable[[int], None] | None = None

    def map(self, function: Callable[[Documents], T]) -> Iterator[T]:
        return (result for result, _ in self.map_keeping(partial(_keeping_nothing, function)))

    def map_keeping(self, function: Callable[[Documents], tuple[T, Kept]]) -> Iterator[tuple[T, Ref[Kept]]]:
        """As `map`, for a function that returns a pair. Its second part may be large, and stays in the spool."""
        bytes_read = 0
        with self.review:
            for (result, notes, size), kept in self.runner.map_keeping(_visit, enumerate(self.shards), function):
                self.notes.add(notes)
                yield result, kept
                if self.progress:
                    self.progress(bytes_read := bytes_read + size)


def _visit[T, Kept](
    numbered: tuple[int, Shard], function: Callable[[Documents], tuple[T, Kept]]
) -> tuple[tuple[T, Notes, int], Kept]:
    documents = numbered[1].read()
    documents.shard_number, documents.notes.rows = numbered[0], len(documents.ids)
    result, kept = function(documents)
    return (result, documents.notes, documents.size), kept


def _keeping_nothing[T](function: Callable[[Documents], T], documents: Documents) -> tuple[T, None]:
    return function(documents), None

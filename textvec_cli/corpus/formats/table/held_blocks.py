"""Looking ahead in a stream of blocks, without losing them and without filling memory."""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Self

from textvec_cli.corpus.line_blocks import Lines

_BYTES_IN_MEMORY = 32 << 20


class HeldBlocks:
    """A stream of blocks that can be read ahead, and then read again.

    A plain file's blocks are only byte ranges. The bytes of a pipe or a compressed file are kept in a temporary file.
    """

    def __init__(self, blocks: Iterator[Lines]) -> None:
        self._ahead = blocks
        self._held: list[tuple[Lines, int | None]] = []  # each with where its bytes are in the temporary file
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (closed in __exit__)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def take_unless(self, must_wait: Callable[[Lines], bool]) -> Lines | None:
        """Takes the next block. Returns None if there is none, or if `must_wait` is true of it, which holds it.

        Call this only before any block is held.
        """
        block = next(self._ahead, None)
        if block is None or not must_wait(block):
            return block
        self._hold(block)
        return None

    def looked_at(self) -> Iterator[Lines]:
        """All the blocks that have not been taken. They stay held."""
        for number in count():
            if number == len(self._held):
                if (block := next(self._ahead, None)) is None:
                    return
                self._hold(block)
            yield self._restored(*self._held[number])

    def taken(self) -> Iterator[Lines]:
        """Yields all the blocks that have not been taken, without holding any more. Call it last."""
        return chain((self._restored(*each) for each in self._held), self._ahead)

    def _hold(self, block: Lines) -> None:
        position = None
        if block.data is not None:
            position = self._file.seek(0, os.SEEK_END)
            self._file.write(block.data)
        self._held.append((replace(block, data=None), position))

    def _restored(self, block: Lines, position: int | None) -> Lines:
        if position is None:
            return block
        self._file.seek(position)
        return replace(block, data=self._file.read(block.size))

"""What a matrix that textvec named remembers of its corpus, so that a rerun can be told from another corpus."""

import os

import msgspec
from xxhash import xxh3_64_hexdigest

from textvec_cli import system
from textvec_cli.options.declare import names_of
from textvec_cli.options.reading import ReadingOptions


class Origin(msgspec.Struct):
    """It holds only hashes, since a path may name a person or a client."""

    paths: list[str]  # from the matrix's folder to the corpus: as it was given, and with its links followed
    reading: str  # the options that chose the documents

    @classmethod
    def of(cls, corpus_path: str, reading: ReadingOptions) -> "Origin":
        """The paths start at the current folder, where the matrix goes. So they stay true if both are moved."""
        paths = {system.relative_path(path) for path in (corpus_path, os.path.realpath(corpus_path))}
        options = {name: getattr(reading, name) for name in names_of(ReadingOptions) if name != "labels"}  # a path
        used = sorted((name, value) for name, value in options.items() if value)
        return cls(
            sorted(xxh3_64_hexdigest(os.fsencode(path)) for path in paths), xxh3_64_hexdigest(ascii(used).encode())
        )

    def has_the_path_of(self, other: "Origin") -> bool:
        return not set(self.paths).isdisjoint(other.paths)

"""The record formats, a module each. To add one, write its `read`, and list it in `options.reading.RECORD_FORMATS`."""

from collections.abc import Iterator
from importlib import import_module

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import RecordBlock
from textvec_cli.options.reading import RECORD_FORMATS

FORMAT_BY_SUFFIX = {suffix: name for name, suffixes in RECORD_FORMATS.items() for suffix in suffixes}


def read_records(file_format: str, source: Source, reading: Reading) -> Iterator[RecordBlock]:
    blocks: Iterator[RecordBlock] = import_module(f"{__name__}.{file_format}").read(source, reading)
    return blocks

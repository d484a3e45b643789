"""A `.json` file may hold an array or a record a line, and so may a `.jsonl` file. One reader tells them apart."""

from textvec_cli.corpus.formats.jsonl import read

__all__ = ["read"]

"""CSV, where quotes enclose cells and the delimiter may be any of the usual ones."""

from functools import partial

from textvec_cli.corpus.formats.table.records import read_table

read = partial(read_table, is_tsv=False)

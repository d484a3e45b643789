"""TSV, where tabs part the cells and quotes may be just text."""

from functools import partial

from textvec_cli.corpus.formats.table.records import read_table

read = partial(read_table, is_tsv=True)

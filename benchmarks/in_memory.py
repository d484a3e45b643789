"""Runs a textvec command in one process, with no spool and one table of n-grams. Usage: in_memory.py ARGUMENTS..."""

import sys

from textvec_cli.cli.main import main
from textvec_cli.execution import spool
from textvec_cli.pipeline.stages import fit

spool.MEMORY_BYTES = fit.NGRAMS_PER_PARTITION = sys.maxsize
sys.exit(main([*sys.argv[1:], "--jobs", "1"]))

"""The `textvec` command's process: what is worth doing only when textvec has a process to itself."""

import gc
import os
import sys


def run() -> None:
    # textvec makes no reference cycles to speak of, and collecting would keep walking its lists of strings.
    gc.disable()
    # OpenBLAS would start a spinning thread for each core, which slows the import and makes forking unsafe.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from textvec_cli.cli.main import main

    status = main(sys.argv[1:])
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


if __name__ == "__main__":
    run()

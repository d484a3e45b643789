"""Where work is done: in this process, in worker processes or on Dask; and where its results wait."""

"""Runs a textvec command on a cluster of two local workers. Usage: on_dask.py ARGUMENTS..."""

import subprocess
import sys

from distributed import LocalCluster

if __name__ == "__main__":
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        subprocess.run(["textvec", *sys.argv[1:], "--scheduler", cluster.scheduler_address], check=True)

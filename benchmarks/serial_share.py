"""Runs the main job on two workers, and prints the share of CPU time in the main process.

Usage: serial_share.py INPUT
"""

import os
import sys

from textvec_cli.__main__ import run

sys.argv[1:] = ["vectorize", sys.argv[1], "--min-df", "5", "--jobs", "2", "--quiet", "-o", "textvec.npz"]
try:
    run()
finally:
    times = os.times()
    own = times.user + times.system
    print(own / (own + times.children_user + times.children_system))

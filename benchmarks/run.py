"""Prints a Markdown table of the cases whose names hold any of the arguments, or of all. See docs/benchmarks.md."""

import json
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

import inputs
import measure
from cases import CASES
from scipy import sparse


def with_inputs(command):
    return re.sub(r"(?<!P)<([\w.-]+)>", lambda match: shlex.quote(str(inputs.path(match[1]))), command)


def require_agreement(case, folder):
    def terms_of(side):
        names = folder / f"{side}.vocab.json"
        return json.loads((names if names.exists() else folder / "train.vocab.json").read_text("utf-8"))["terms"]

    for side in list(case.commands)[1:]:
        terms, their_terms = terms_of("textvec"), terms_of(side)
        agrees = len(set(terms) & set(their_terms)) >= 0.95 * max(len(terms), len(their_terms))
        if case.agreement == "=" and side != "pyarrow":
            ours, theirs = (sparse.load_npz(folder / f"{each}.npz") for each in ("textvec", side))
            agrees = terms == their_terms and ours.shape == theirs.shape and abs(ours - theirs).max() <= 1e-12
        if not agrees:
            sys.exit(f"{case.name}: textvec and {side} disagree, so their times cannot be compared.")


def row(case, runs):
    def described(some):
        seconds, peak_mb = measure.typical(some)
        if case.name.startswith("serial/"):
            return f"{seconds:.1%} of the CPU time"
        return f"{seconds * 1e6:,.0f} µs" if seconds < 0.02 else f"{seconds:.2f} s, {peak_mb:,.0f} MB"

    ours = runs.pop("textvec")
    others = [f"{side} **{measure.ratio(theirs, ours):.1f}×** ({described(theirs)})" for side, theirs in runs.items()]
    size = f"{inputs.megabytes(case.input):,.0f}" if case.input else ""
    return f"| {case.name} {case.agreement} | {size} | {described(ours)} | {'; '.join(others)} |"


def main(wanted):
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    print(f"{'Real corpora' if inputs.CORPORA else 'Generated text'}, {os.cpu_count()} cores.\n")
    print("| case | input MB | textvec | the others take |\n|---|--:|---|---|")
    for case in CASES:
        if wanted and not any(part in case.name for part in wanted):
            continue
        commands = {side: with_inputs(command) for side, command in case.commands.items()}
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            measure.run(with_inputs(case.setup), folder)
            seconds = 30 if case.name.startswith("main/") else 6
            runs = measure.alternate(commands, folder, seconds, case.times_itself)
            if case.agreement:
                require_agreement(case, folder)
        print(row(case, runs), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

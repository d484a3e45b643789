"""Scoring saved matrices with a baseline classifier."""

from collections.abc import Iterable

from textvec_cli.analysis.evaluation import Candidate, Evaluation, evaluate
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.options.analysis import EvaluateOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.storage.saved_files import load_matrix


def evaluate_files(job: Job, options: EvaluateOptions) -> Evaluation:
    if options.test:
        options = options.without(["folds", "seed", "keep_together"], "with --test")
        if len(options.test) != len(job.sources):
            raise TextvecError(
                "Each matrix needs a --test of its own, made with its vocabulary. Give them in the same order."
            )
    candidates, tests = _loaded(job.sources), _loaded(map(Source, options.test))
    fits = len(candidates) * (1 if tests else options.folds)
    with job.progress() as progress:
        return evaluate(candidates, tests, options, lambda done: progress("Fitting", done, lambda: fits))


def _loaded(sources: Iterable[Source]) -> list[Candidate]:
    return [Candidate(str(source), load_matrix(source), source.size) for source in sources]

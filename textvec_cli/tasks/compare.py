"""Comparing two saved files, with the checks that were asked for."""

from textvec_cli.analysis.comparison import Comparison, compare, drift_check, overlap_check, unknown_words_check
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.options.analysis import CompareOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.storage.saved_files import load_saved


def compare_files(job: Job, options: CompareOptions) -> Comparison:
    a, b = map(load_saved, job.sources)
    if isinstance(a, Vocabulary) or isinstance(b, Vocabulary):
        options = options.without(["new_only", "max_overlap"], "on a vocabulary, which has no texts")
    report = compare(a, b, options.new_only, options.top)
    limits = (
        (options.max_oov, unknown_words_check),
        (options.max_drift, drift_check),
        (options.max_overlap, overlap_check),
    )
    report.checks = [check(report, limit) for limit, check in limits if limit is not None]
    report.passed = all(check.passed for check in report.checks)
    return report

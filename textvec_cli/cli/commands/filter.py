"""`textvec filter`: its options, and the summary of the narrowed vocabulary or matrix."""

from __future__ import annotations

from textvec_cli.cli.command import defines
from textvec_cli.options.output import MatrixFile, Summary
from textvec_cli.options.vectorizing import Rules
lazy from textvec_cli.cli.delivery import deliver_vocabulary
lazy from textvec_cli.cli.summaries import show_written
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.vectorize import Written, filter_saved


@defines("FILE", ("output", "stop_words", "only", "min_df", "max_df", "max_features"))
def command(job: Job, file: MatrixFile, rules: Rules, summary: Summary) -> None:
    """Drop terms from a vocabulary or a count matrix, and write the same kind of file.

    A word rule drops every term that holds such a word. A matrix goes by its vocabulary's counts, so a train
    and a test matrix keep the same columns.

    Examples:
        textvec vocab corpus/ | textvec filter - --max-df 85% > vocab.json
        textvec filter corpus.npz --stop-words english -o smaller.npz
    """
    filtered = filter_saved(job, rules, file)
    if isinstance(filtered, Written):
        show_written(filtered, summary)
    else:
        deliver_vocabulary(filtered, [], file, summary)

from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.groups import KeywordOptions
from textvec_cli.options.output import Report
from textvec_cli.options.vectorizing import TermOptions

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


@defines("INPUT...", ("by", "method", "top", "min_df", "output", "plot", "json"), ["order"], reads_corpus=True)
def command(job: Job, options: KeywordOptions, report: Report, terms: TermOptions) -> None:
    """List the terms that set each label, or each value of a field, apart from the rest.

    INPUT is a corpus or a count matrix.

    Examples:
        textvec keywords reviews/ --min-df 5
        textvec keywords speeches.csv --by party --plot party.png
    """
    from textvec_cli.cli.views.keywords import present, require_deliverable
    from textvec_cli.tasks.keywords import keywords_of

    require_deliverable(options, report)
    present(*keywords_of(job, options, terms), options, report)

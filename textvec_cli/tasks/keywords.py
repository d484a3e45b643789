"""Finding the keywords of the groups in a corpus or a count matrix."""

from dataclasses import replace

from textvec_cli.analysis.keywords import Keywords, find_keywords
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.groups import KeywordOptions
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.pipeline.build_analyzer import build_analyzer
from textvec_cli.pipeline.build_rules import column_rules
from textvec_cli.pipeline.corpus_run import ReadingSummary, open_corpus
from textvec_cli.pipeline.fit import fit
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.transform import transform
from textvec_cli.storage.saved_files import load_matrix
from textvec_cli.tasks.count import is_saved, prepare_to_load


def keywords_of(job: Job, options: KeywordOptions, terms: TermOptions) -> tuple[Keywords, ReadingSummary | None]:
    if is_saved(job):
        prepare_to_load(job, terms)
        return find_keywords(load_matrix(job.sources[0]), options.by, options.method, options.top), None
    if options.by not in ("label", "id", *job.reading.field):
        job = replace(job, reading=replace(job.reading, field=(*job.reading.field, options.by)))
    analyzer = build_analyzer(terms)
    rules = column_rules(terms, analyzer)
    with open_corpus(job, analyzer) as run:
        scan = run.scan("rows")
        matrix = transform(scan, fit(scan, rules, run), Weighting(), run)
        run.stop_workers()
        return find_keywords(matrix, options.by, options.method, options.top), run.summary(scan.notes)

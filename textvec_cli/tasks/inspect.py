"""Gathering what `inspect` was asked for into one report."""

import os
from dataclasses import dataclass, field, replace

from textvec_cli.analysis import expectations, listings, overview, why
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Check, Matrix, columns_check, repeats, sparse_checks
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.looking import InspectOptions
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.word_lists import comma_separated
from textvec_cli.pipeline.stages.transform import transform
from textvec_cli.storage.loading import archive_of, kind_of, load_vocabulary
from textvec_cli.storage.matrix_file import foreign_rows, read_members, unchecked_matrix

_OF_ROWS = ("doc", "max_empty", "max_oov", "max_duplicates", "max_skipped")
_OF_TERMS = ("slice", "top", "sweep", "why", "expect_term", "forbid_term")


@dataclass
class Inspection:
    file: str
    kind: str
    shape: tuple[int, ...]
    passed: bool = True
    checks: list[Check] = field(default_factory=list)
    matrix: overview.MatrixOverview | None = None
    duplicates: int | None = None
    vocabulary: overview.VocabularyOverview | None = None
    terms: list[listings.Term] | None = None
    document: listings.Document | None = None
    sweep: list[listings.SweepStep] | None = None
    # `document` and `why` are the first of these.
    all_documents: list[listings.Document] = field(default_factory=list)
    all_why: list[why.Why] = field(default_factory=list)
    why: why.Why | None = None


def inspect_file(job: Job, options: InspectOptions, as_table: bool) -> tuple[Inspection, Matrix | None]:
    """Returns the report and, if `--doc` asks for rows, the matrix. The caller lists those, since they may be many."""
    [source], with_rows = job.sources, None
    job.require_safe_outputs()
    has_terms = options.slice or (options.top and not options.doc)
    listings_asked = sum(map(bool, (options.doc, has_terms, options.sweep, options.why)))
    if as_table and listings_asked > 1:
        raise TextvecError(
            "A table holds one listing. Ask for the terms (--slice, --top), the rows (--doc), --sweep or --why alone."
        )
    lists_all = as_table and not listings_asked
    if not options.why:
        options = options.without(["corpus"], "without --why")
    if len(options.why) > 1 and not all(map(os.path.exists, options.corpus)):
        raise TextvecError("Each --why reads the --corpus again, so that has to be a file or a folder that exists.")
    if not options.corpus:
        job.refuse_reading_options("without --corpus")
    if options.doc and not options.slice:
        options = options.without(["rank_by"], "with --doc, whose terms are ranked by their values")
    if not (options.slice or options.top or lists_all):
        options = options.without(["rank_by"], "without --slice, --top or --tsv")
    if lists_all:
        options = options.defaulting(slice=(":",))

    if kind_of(source) != "matrix":
        vocabulary = load_vocabulary(source)
        options = options.without((*_OF_ROWS, "vocab"), "on a vocabulary, which has no rows")
        report = Inspection(str(source), "vocabulary", (vocabulary.documents, len(vocabulary.terms)))
        _look_at_terms(job, report, vocabulary, options, vocabulary.weighting)
    elif "textvec" in (members := read_members(archive := archive_of(source), str(source))):
        matrix, integrity = unchecked_matrix(members, str(source))
        report = Inspection(str(source), "matrix", matrix.shape, checks=integrity)
        is_sound = all(check.passed for check in integrity)
        if options.vocab:
            report.checks.append(
                expectations.same_vocabulary_check(matrix.vocabulary, load_vocabulary(Source(options.vocab)))
            )
        if is_sound:
            _look_at_rows(report, matrix, options)
            with_rows = matrix if options.doc else None
        _look_at_terms(job, report, matrix.vocabulary, options, matrix.weighting)
    else:
        if as_table and not options.vocab:
            raise TextvecError(f"{source} has no names, so it has no table of terms. Give its --vocab.")
        report = _inspect_foreign(job, archive, str(source), options)
    if options.expect_shape is not None:
        report.checks.append(expectations.shape_check(options.expect_shape, report.shape))
    report.passed = all(check.passed for check in report.checks)
    return report, with_rows


def _inspect_foreign(job: Job, archive: str | bytes, name: str, options: InspectOptions) -> Inspection:
    rows, shape = foreign_rows(archive, name)
    options = options.without(
        [name for name in _OF_ROWS if name != "max_empty"], "on a matrix that textvec did not write"
    )
    report = Inspection(name, "scipy", shape, checks=sparse_checks(rows, shape))
    if options.max_empty is not None:
        empty = int((rows.indptr[1:] == rows.indptr[:-1]).sum())
        report.checks.append(expectations.limit_check("--max-empty", options.max_empty, empty, shape[0], "rows"))
    if options.vocab:
        vocabulary = load_vocabulary(Source(options.vocab))
        names = (vocabulary.weighting or Weighting()).column_names(vocabulary.terms)
        report.checks.insert(0, columns_check(shape, (len(names),)))
        _look_at_terms(job, report, vocabulary, options, vocabulary.weighting)
    else:
        options.without(_OF_TERMS, "on a matrix that has no names; give its --vocab")
    return report


def _look_at_rows(report: Inspection, matrix: Matrix, options: InspectOptions) -> None:
    report.matrix = summary = overview.of_matrix(matrix)
    report.duplicates = int(repeats(matrix.text_hash).sum())
    if options.max_oov is not None:
        matrix.vocabulary.require_single_words("--max-oov")
    bounds = [
        ("--max-empty", options.max_empty, summary.empty_rows, matrix.documents, "rows"),
        ("--max-oov", options.max_oov, summary.unknown, summary.eligible_words, "words"),
        ("--max-duplicates", options.max_duplicates, report.duplicates, matrix.documents, "rows"),
        ("--max-skipped", options.max_skipped, matrix.skipped, matrix.documents + matrix.skipped, "records"),
    ]
    for flag, limit, found, total, noun in bounds:
        if limit is not None:
            report.checks.append(expectations.limit_check(flag, limit, found, total, noun))


def _look_at_terms(
    job: Job, report: Inspection, vocabulary: Vocabulary, options: InspectOptions, weighting: Weighting | None
) -> None:
    weighting = weighting or Weighting()
    first_column = weighting.first_term_column
    report.vocabulary = overview.of_vocabulary(vocabulary)
    wanted = [(listings.parse_slice(text), options.rank_by) for text in options.slice]
    if options.top and not options.doc:
        wanted.append((slice(options.top), options.rank_by or "tf"))
    if wanted:
        report.terms = [term for which, by in wanted for term in listings.list_terms(vocabulary, weighting, which, by)]
    if options.sweep:
        report.sweep = listings.sweep(vocabulary)
    for word in options.why:
        occurrences = _count_in_corpus(job, why.probe_for(word, vocabulary), options.corpus) if options.corpus else None
        report.all_why.append(why.explain(word, vocabulary, occurrences, first_column))
    report.why = next(iter(report.all_why), None)
    for words, check in (
        (options.expect_term, expectations.expected_term_check),
        (options.forbid_term, expectations.forbidden_term_check),
    ):
        report.checks += [check(word, vocabulary, first_column) for word in comma_separated(words)]


def _count_in_corpus(job: Job, probe: Vocabulary, corpus: tuple[str, ...]) -> why.Occurrences:
    with open_corpus(replace(job, sources=list(map(Source, corpus))), probe.analyzer) as run:
        return why.occurrences_in(transform(run.scan("rows"), probe, Weighting()))

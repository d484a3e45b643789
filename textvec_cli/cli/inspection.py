"""Gathering what `inspect` was asked for into one report."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from textvec_cli.analysis import checks, listings, overview, why
from textvec_cli.corpus.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.integrity import Check, columns_check, sparse_checks
from textvec_cli.model.matrix import Matrix, repeats
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.pipeline.inputs import archive_of, kind_of, load_vocabulary
from textvec_cli.pipeline.settings import EXECUTION, READING, Settings
from textvec_cli.pipeline.word_lists import comma_separated
from textvec_cli.storage.matrix_file import foreign_rows, read_members, unchecked_matrix

_OF_ROWS = ("doc", "max_empty", "max_oov", "max_duplicates", "max_skipped")
_OF_TERMS = ("slice", "top", "sweep", "why", "tsv", "expect_term", "forbid_term")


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


def inspect_file(source: Source, settings: Settings) -> Inspection:
    if not settings["why"]:
        settings = settings.without(["corpus"], "without --why")
    if len(settings.get("why", ())) > 1 and not all(map(os.path.exists, settings.get("corpus", ()))):
        raise TextvecError("Each --why reads the --corpus again, so that has to be a file or a folder that exists.")
    if not settings["corpus"]:
        settings = settings.without((*READING, *EXECUTION), "without --corpus")
    if not (settings["slice"] or settings["top"] or settings["tsv"]):
        settings = settings.without(["rank_by"], "without --slice, --top or --tsv")

    if kind_of(source) != "matrix":
        vocabulary = load_vocabulary(source)
        settings = settings.without((*_OF_ROWS, "vocab"), "on a vocabulary, which has no rows")
        report = Inspection(str(source), "vocabulary", (vocabulary.documents, len(vocabulary.terms)))
        _look_at_terms(report, vocabulary, settings, vocabulary.weighting)
    elif "textvec" in (members := read_members(archive := archive_of(source), str(source))):
        matrix, integrity = unchecked_matrix(members, str(source))
        report = Inspection(str(source), "matrix", matrix.shape, checks=integrity)
        is_sound = all(check.passed for check in integrity)
        if settings["vocab"]:
            report.checks.append(
                checks.same_vocabulary_check(matrix.vocabulary, load_vocabulary(Source(settings["vocab"])))
            )
        if is_sound:
            _look_at_rows(report, matrix, settings)
        _look_at_terms(report, matrix.vocabulary, settings, matrix.weighting)
    else:
        report = _inspect_foreign(archive, str(source), settings)
    if settings["expect_shape"] is not None:
        report.checks.append(checks.shape_check(settings["expect_shape"], report.shape))
    report.passed = all(check.passed for check in report.checks)
    return report


def _inspect_foreign(archive: str | bytes, name: str, settings: Settings) -> Inspection:
    rows, shape = foreign_rows(archive, name)
    settings = settings.without(set(_OF_ROWS) - {"max_empty"}, "on a matrix that textvec did not write")
    report = Inspection(name, "scipy", shape, checks=sparse_checks(rows, shape))
    if settings["max_empty"] is not None:
        empty = int((rows.indptr[1:] == rows.indptr[:-1]).sum())
        report.checks.append(checks.limit_check("--max-empty", settings["max_empty"], empty, shape[0], "rows"))
    if settings["vocab"]:
        vocabulary = load_vocabulary(Source(settings["vocab"]))
        names = (vocabulary.weighting or Weighting()).column_names(vocabulary.terms)
        report.checks.insert(0, columns_check(shape, (len(names),)))
        _look_at_terms(report, vocabulary, settings, vocabulary.weighting)
    else:
        settings.without(_OF_TERMS, "on a matrix that has no names; give its --vocab")
    return report


def _look_at_rows(report: Inspection, matrix: Matrix, settings: Settings) -> None:
    report.matrix = summary = overview.of_matrix(matrix)
    report.duplicates = int(repeats(matrix.text_hash).sum())
    report.all_documents = [listings.show_document(matrix, name) for name in settings.get("doc", ())]
    report.document = next(iter(report.all_documents), None)
    amounts = {
        "empty": (summary.empty_rows, matrix.documents, "rows"),
        "oov": (summary.unknown, summary.eligible_words, "words"),
        "duplicates": (report.duplicates, matrix.documents, "rows"),
        "skipped": (matrix.skipped, matrix.documents + matrix.skipped, "records"),
    }
    if settings["max_oov"] is not None:
        matrix.vocabulary.require_single_words("--max-oov")
    for name, amount in amounts.items():
        if (limit := settings[f"max_{name}"]) is not None:
            report.checks.append(checks.limit_check(f"--max-{name}", limit, *amount))


def _look_at_terms(report: Inspection, vocabulary: Vocabulary, settings: Settings, weighting: Weighting | None) -> None:
    weighting = weighting or Weighting()
    first_column = weighting.first_term_column
    report.vocabulary = overview.of_vocabulary(vocabulary)
    wanted = [(listings.parse_slice(text), settings["rank_by"]) for text in settings.get("slice", ())]
    if settings["top"]:
        wanted.append((slice(settings["top"]), settings.get("rank_by", "tf")))
    if settings["tsv"] and not wanted:
        wanted.append((slice(None), settings["rank_by"]))
    if wanted:
        report.terms = [term for which, by in wanted for term in listings.list_terms(vocabulary, weighting, which, by)]
    if settings["sweep"]:
        report.sweep = listings.sweep(vocabulary)
    for word in settings.get("why", ()):
        occurrences = _count_in_corpus(why.probe_for(word, vocabulary), settings) if settings["corpus"] else None
        report.all_why.append(why.explain(word, vocabulary, occurrences, first_column))
    report.why = next(iter(report.all_why), None)
    for name, check in (("expect_term", checks.expected_term_check), ("forbid_term", checks.forbidden_term_check)):
        report.checks += [check(word, vocabulary, first_column) for word in comma_separated(settings.get(name, ()))]


def _count_in_corpus(probe: Vocabulary, settings: Settings) -> why.Occurrences:
    from textvec_cli.cli.steps import reading_corpus
    from textvec_cli.pipeline.transform import transform

    with reading_corpus(list(map(Source, settings["corpus"])), settings, probe.analyzer) as run:
        return why.occurrences_in(transform(run.scan("rows"), probe, Weighting(), run))

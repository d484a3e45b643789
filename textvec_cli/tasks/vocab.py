"""Getting a vocabulary: from a corpus, from a saved file, or by adding several up."""

from itertools import combinations
from typing import NamedTuple

from textvec_cli.corpus.files.sources import Source, is_among
from textvec_cli.errors import TextvecError
from textvec_cli.model.selection import narrow
from textvec_cli.model.vocabulary import Vocabulary, merge
from textvec_cli.options.declare import names_of
from textvec_cli.options.vectorizing import TermOptions, WordOptions, WordRules
from textvec_cli.pipeline.corpus_run import ReadingSummary, open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.build_analyzer import build_analyzer
from textvec_cli.pipeline.recipe.build_rules import column_rules
from textvec_cli.pipeline.stages.fit import fit
from textvec_cli.storage.loading import kind_of, load_saved
from textvec_cli.text.library_versions import warn_of_differences


class Counted(NamedTuple):
    vocabulary: Vocabulary
    reading: ReadingSummary | None = None  # if a corpus was read


def fit_corpus(job: Job, options: TermOptions) -> Counted:
    analyzer = build_analyzer(options)
    rules = column_rules(options, analyzer)
    with open_corpus(job, analyzer) as run:
        scan = run.scan("statistics")
        return Counted(fit(scan, rules), run.summary())


def is_saved(job: Job) -> bool:
    return len(job.sources) == 1 and kind_of(job.sources[0]) != "corpus"


def fit_or_load(job: Job, options: TermOptions) -> Counted:
    """For a command that takes either a corpus or a file that textvec wrote."""
    if not is_saved(job):
        return fit_corpus(job, options)
    prepare_to_load(job, options)
    return Counted(_own_counts(job.sources[0]))


def prepare_to_load(job: Job, options: TermOptions) -> None:
    """Refuses the options that only a corpus can use, and outputs that are not safe."""
    reason = f"on {job.sources[0]}, which is counted already"
    job.refuse_reading_options(reason)
    options.refuse_all(reason)
    job.require_safe_outputs()


def merge_vocabularies(job: Job, options: TermOptions) -> Counted:
    reason = "with --merge: the parts are counted already"
    job.refuse_reading_options(reason)
    options = options.without([name for name in names_of(WordOptions, WordRules) if name != "always_keep"], reason)
    job.require_safe_outputs()
    parts = [(source, _own_counts(source)) for source in job.sources]
    for (one, first), (other, second) in combinations(parts, 2):
        is_from_a_matrix = first.weighting is not None or second.weighting is not None
        if first.fingerprint == second.fingerprint and (is_from_a_matrix or is_among(one.path, [other.path])):
            raise TextvecError(f"{one} and {other} hold the same counts, which would be added twice. Give one of them.")
    for source, part in parts[1:]:
        warn_of_differences(str(source), part.libraries, parts[0][1].libraries, part.analyzer, part.terms)
    merged = merge([(str(source), part) for source, part in parts])
    rules = column_rules(options, merged.analyzer)
    return Counted(narrow(merged, rules) if rules else merged)


def _own_counts(source: Source) -> Vocabulary:
    """A vocabulary file, or a matrix's vocabulary if that counts the matrix's own rows and not a training set's."""
    saved = load_saved(source)
    if isinstance(saved, Vocabulary):
        return saved
    if not (saved.has_the_size_of_its_vocabulary if saved.weighting.sequence else saved.is_fitted_on_its_rows):
        raise TextvecError(
            f"{source} was made with --vocab, so it holds the counts of other texts. Give its corpus instead."
        )
    return saved.vocabulary

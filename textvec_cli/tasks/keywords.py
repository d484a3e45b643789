"""`keywords`: the terms that set each group of documents apart from the rest.

A group is summed over only the terms that it has, and the rest is the whole less the group. So the work grows with the
stored counts, and not with groups times terms.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textvec_cli.analysis.keyness import METHODS, Side, Size, log_ratios
from textvec_cli.corpus.records import NoSuchField, no_such_field
from textvec_cli.errors import TextvecError, plural, some, spelled, warn
from textvec_cli.model.arrays import Array, offsets_of, row_groups, sizes_of, taken
from textvec_cli.model.dates import looks_like_a_date
from textvec_cli.model.fields import NO_GROUP, Grouping, Groups
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows
from textvec_cli.model.tally import alphabetical
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.looking import KeywordOptions
from textvec_cli.options.reading import OWN_FIELDS
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.pipeline.choosing.bins import groups_to_compare
from textvec_cli.pipeline.corpus_run import ReadingSummary, open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.build_analyzer import build_analyzer
from textvec_cli.pipeline.recipe.build_rules import column_rules
from textvec_cli.pipeline.stages.fit import fit
from textvec_cli.pipeline.stages.transform import transform
from textvec_cli.storage.loading import load_matrix
from textvec_cli.tasks.vocab import is_saved, prepare_to_load
from textvec_cli.text.unicode import folded

_ELEMENTS_AT_A_TIME = 1 << 15
_SORTING_COSTS = 16  # sorting costs this many times as much per element as scanning the columns does
_DATES_TRIED = 5
_MILLION = 1_000_000


@dataclass
class Keyword:
    term: str
    score: float
    count: int
    rate: float  # per million words
    documents: int
    rest_count: int
    rest_rate: float
    rest_documents: int
    log_ratio: float


@dataclass
class GroupKeywords:
    name: str
    documents: int
    words: int
    terms: list[Keyword]


@dataclass
class Keywords:
    method: str
    by: str
    documents: int  # in all the groups
    without_value: int
    skipped: list[str]  # the groups that the method cannot score
    groups: list[GroupKeywords]


class _GroupSums(NamedTuple):
    size: Size
    columns: Array  # the columns in which the group has a count
    sums: Array  # a row for each array of a `Side`


def find_keywords(matrix: Matrix, options: KeywordOptions, grouping: Grouping, date_format: str | None) -> Keywords:
    by, method, top = options.by, options.method, options.top
    rows, terms = matrix.counts("keywords"), matrix.vocabulary.terms
    groups = groups_to_compare(matrix, grouping, date_format)
    summed = list(_sum_groups(rows, groups, len(terms)))
    whole = Size.of(rows.lengths[groups.codes != NO_GROUP])
    totals = np.zeros((4, len(terms)))
    for each in summed:
        totals[:, each.columns] += each.sums
    scored, skipped = [], []
    for name, each in zip(groups.names, summed, strict=True):
        group = Side(each.size, *each.sums)
        rest = Side(whole.without(each.size), *(totals[:, each.columns] - each.sums))
        if min(group.size.documents, rest.size.documents) < METHODS[method].fewest_documents:
            skipped.append(name)
            continue
        best = _best(METHODS[method].score(group, rest), group, rest, each.columns, terms, top)
        scored.append(GroupKeywords(name, group.size.documents, group.size.words, best))
    if skipped:
        reason = f"--method {method} needs two or more documents in a group and two or more outside it"
        remedy = "Use --method log-likelihood, which needs only one."
        if not grouping.has_bins and all(map(looks_like_a_date, skipped[:_DATES_TRIED])):
            remedy = f"To compare periods, use {spelled(by=f'{by}:month')}. Or use {spelled(by=f'{by}:year')}."
        if not scored:
            raise TextvecError(f"{reason}, and no group has that: {some(skipped)}. {remedy}")
        warn(f"Skipped {plural(len(skipped), 'group')}: {some(skipped)}. {reason}. {remedy}")
    return Keywords(method, by, whole.documents, len(rows) - whole.documents, skipped, scored)


def _sum_groups(rows: Rows, groups: Groups, width: int) -> Iterator[_GroupSums]:
    by_group = groups.codes.argsort(kind="stable")
    starts = groups.codes[by_group].searchsorted(np.arange(len(groups.names) + 1))
    sizes, sums = sizes_of(rows.indptr), np.zeros((4, width))
    for start, end in pairwise(starts.tolist()):
        members = by_group[start:end]
        offsets = offsets_of(sizes[members])
        for first, last in row_groups(offsets, _ELEMENTS_AT_A_TIME, len(members)):
            _add(rows.take(members[first:last]), sums)
        is_small = offsets[-1] * _SORTING_COSTS < width
        columns = np.unique(rows.take(members).indices) if is_small else (sums[0] > 0).nonzero()[0]
        yield _GroupSums(Size.of(rows.lengths[members]), columns, sums[:, columns])
        sums[:, columns] = 0


def _add(rows: Rows, sums: Array) -> None:
    columns, counts = rows.indices.astype(np.intp), rows.data.astype(np.float64)
    shares = counts / rows.per_entry(rows.lengths)
    for total, values in zip(sums, (counts, np.ones(len(counts)), shares, shares * shares), strict=True):
        np.add.at(total, columns, values)


def _best(scores: Array, group: Side, rest: Side, columns: Array, terms: list[str], top: int) -> list[Keyword]:
    """The highest positive scores. Ties go by count, then by term."""
    rounded = scores.round(9)  # so that equal scores tie on every machine
    lowest = np.partition(rounded, -top)[-top] if len(scores) > top else 0
    candidates = ((scores > 0) & (rounded >= lowest)).nonzero()[0]
    names = [terms[column] for column in columns[candidates].tolist()]
    candidates = candidates[alphabetical(names)]
    places = candidates[np.lexsort((-group.tf[candidates], -rounded[candidates]))[:top]]

    def figures(side: Side) -> Iterator[tuple[int, float, int]]:
        counts, documents = (sums[places].astype(np.int64).tolist() for sums in (side.tf, side.df))
        return zip(counts, (side.rate[places] * _MILLION).tolist(), documents, strict=True)

    ratios = log_ratios(group, rest)[places].tolist()
    listed = zip(taken(terms, columns[places]), scores[places].tolist(), figures(group), figures(rest), strict=True)
    return [
        Keyword(term, score, *ours, *theirs, ratio)
        for (term, score, ours, theirs), ratio in zip(listed, ratios, strict=True)
    ]


def keywords_of(job: Job, options: KeywordOptions, terms: TermOptions) -> tuple[Keywords, ReadingSummary | None]:
    grouping, date_format = Grouping.parse("by", options.by), job.reading.date_format
    job = job.sharing_date_format()
    if is_saved(job):
        prepare_to_load(job, terms)
        return find_keywords(load_matrix(job.sources[0]), options, grouping, date_format), None
    if folded(grouping.field) not in (*OWN_FIELDS, *map(folded, job.reading.field)):
        job = replace(job, reading=replace(job.reading, field=(*job.reading.field, grouping.field)))
    analyzer = build_analyzer(terms)
    rules = column_rules(terms, analyzer)
    with open_corpus(job, analyzer) as run:
        try:
            scan = run.scan("rows")
        except NoSuchField as error:
            if error.option != "field" or folded(grouping.field) in map(folded, error.fields):
                raise
            raise no_such_field(error.place, "by", grouping.field, error.fields) from error
        matrix = transform(scan, fit(scan, rules), Weighting())
        run.runner.stop_workers()
        return find_keywords(matrix, options, grouping, date_format), run.summary()

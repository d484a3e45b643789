"""What a rule is, and the tests by which it fails.

A rule's docstring is its manual page: what it flags, why that matters, and last what to do.
"""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import exp, lgamma, log
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from textvec_cli.checks.baseline import Baseline, Kinds, Rate
from textvec_cli.checks.facts import Records
from textvec_cli.checks.known_records import Growth
from textvec_cli.model.arrays import Array

TIMES_THE_REFERENCE = 1.5
BEYOND_CHANCE = 0.001


class Skipped(Exception):
    """The rule cannot run on this input. The message says why."""


class Batch(NamedTuple):
    """All that a rule may look at."""

    records: Records
    reference: Baseline | None = None
    holdout: Records | None = None
    #: If the input is the reference, grown or edited: which of `records` are old.
    growth: Growth | None = None


@dataclass
class Found:
    rows: Array  # the flagged rows, ascending
    detail: Callable[[int], str]  # takes an index into `rows`, and describes that finding on demand
    note: str = ""  # a remark, which has no bearing on the verdict
    value: float | None = None  # for a rule that measures the whole batch
    #: For a rule that flags copies: the earlier row that each flagged one is a copy of. Old records are below 0.
    originals: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    #: Why the search was cut short, if it was. The rule is then never `ok`, and an error or a limit fails.
    gave_up: str = ""


class Faults(NamedTuple):
    """What a waiver is needed for. A row is listed once for each kind of fault that it has."""

    rows: Array
    kinds: Sequence[str] = ()  # none, if the rule knows only one
    evidence: Sequence[str] = ()


class Judged(NamedTuple):
    found: Found  # if only some kinds fail, such as one HTML tag, just the rows with those
    fails: bool
    reference_rate: float | None = None


class Rule:
    name: ClassVar[str]
    kind: ClassVar[Literal["error", "warning", "note"]]
    #: Whether a batch fails at its first finding, even if the reference has some too.
    is_never_excused: ClassVar[bool] = False

    @property
    def explanation(self) -> str:
        return inspect.cleandoc(type(self).__doc__ or "")

    @property
    def advice(self) -> str:
        return " ".join(self.explanation.rpartition("\n\n")[2].split())

    def find(self, batch: Batch) -> Found:
        raise NotImplementedError

    def rate_in(self, records: Records) -> Rate:
        """What a baseline has to remember for `judge`."""
        try:
            return Rate(len(self.find(Batch(records)).rows))
        except Skipped:
            return Rate(0)

    def judge(self, batch: Batch) -> Judged:
        found, reference = self.find(batch), batch.reference
        if reference is None:
            return Judged(found, self.kind == "error" and len(found.rows) > 0)
        usual = reference.rules[self.name].count
        if self.is_never_excused or (self.kind == "error" and not usual):
            return Judged(found, len(found.rows) > 0, None if self.is_never_excused else 0)
        return self.judge_against(found, batch.records, reference)

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        usual = reference.rules[self.name].count
        return Judged(
            found, is_excessive(len(found.rows), len(records), usual, reference.records), usual / reference.records
        )

    def judge_new(self, new: Batch, in_all: Found, old: int) -> Judged:
        """Judges the new records of a grown corpus. `in_all` is what was found in the `old` records and these."""
        return self.judge(new)

    def faults(self, found: Found, records: Records) -> Faults:
        return Faults(found.rows)


class TextRule(Rule):
    """A rule that examines one text at a time, on a worker. Each kind of finding, such as a tag, is judged apart."""

    #: Whether each kind is as good as a rule of its own, so that one which the reference lacks fails a batch at once.
    kinds_stand_alone: ClassVar[bool] = False

    def kinds_in(self, text: bytes) -> Iterable[tuple[str, str]]:
        """Each kind that the text holds, with its evidence."""
        raise NotImplementedError

    def find(self, batch: Batch) -> Found:
        return self._holding(batch.records, None)

    def rate_in(self, records: Records) -> Rate:
        return Rate(super().rate_in(records).count, Kinds.commonest(self._counts(records)))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        usual = reference.rules[self.name].kinds
        counts = self._counts(records)
        excessive = excessive_kinds(counts, len(records), usual, reference.records)
        excessive += [kind for kind in counts if self.kinds_stand_alone and not usual.at_most(kind)]
        if excessive:
            return Judged(self._holding(records, excessive), True, highest_rate(excessive, usual, reference.records))
        return super().judge_against(found, records, reference)

    def faults(self, found: Found, records: Records) -> Faults:
        if not len(found.rows):
            return Faults(found.rows)
        marks = records.marks[self.name]
        return Faults(marks.rows, marks.kinds, marks.evidence)

    def _counts(self, records: Records) -> Counter[str]:
        return Counter(records.marks[self.name].kinds if self.name in records.marks else ())

    def _holding(self, records: Records, kinds: list[str] | None) -> Found:
        if self.name not in records.marks:
            return nothing()
        marks, wanted = records.marks[self.name], set(kinds or ())
        chosen = np.array([at for at, kind in enumerate(marks.kinds) if kinds is None or kind in wanted], np.int64)
        rows, firsts = np.unique(marks.rows[chosen], return_index=True)
        return Found(rows, lambda at: marks.evidence[chosen[firsts[at]]])


class CopyRule(Rule):
    """A rule that flags copies. A larger corpus has more by chance, so rates are compared at equal sizes."""

    def judge_new(self, new: Batch, in_all: Found, old: int) -> Judged:
        """A new record may be a copy of an old one, so the search among all the records counts."""
        first = int(in_all.rows.searchsorted(old))
        rows, originals = in_all.rows[first:] - old, in_all.originals[first:] - old
        found = replace(in_all, rows=rows, detail=lambda at: in_all.detail(first + at), originals=originals)
        return self.judge_against(found, new.records, new.reference) if new.reference else Judged(found, False)

    def rate_in(self, records: Records) -> Rate:
        try:
            found = self.find(Batch(records))
        except Skipped:
            return Rate(0)
        return Rate(len(found.rows), groups=_group_sizes(found, len(records)))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        size = min(len(records), reference.records)
        if not size:
            return Judged(found, False)
        groups = reference.rules[self.name].groups
        # A new record is as likely to repeat an old one as an old one is to repeat any of the others.
        of_old, repeated = int((found.originals < 0).sum()), sum(members * number for members, number in groups)
        if is_excessive(of_old, len(records), repeated, reference.records):
            return Judged(found, True, repeated / reference.records)
        ours = _expected_copies(_group_sizes(found, len(records)), len(records), size)
        usual_rate = _expected_copies(groups, reference.records, size) / size
        fails = is_excessive(round(ours), size, round(usual_rate * reference.records), reference.records)
        return Judged(found, fails, usual_rate)


def nothing() -> Found:
    return Found(np.zeros(0, np.int64), str)


def is_excessive(
    found: int,
    total: int,
    usual: int,
    usual_total: int,
    times: float = TIMES_THE_REFERENCE,
    chance: float = BEYOND_CHANCE,
) -> bool:
    is_higher = found * usual_total > times * usual * total
    return is_higher and fisher_p(found, total, usual, usual_total) < chance


def excessive_kinds(
    counts: Mapping[str, int], total: int, usual: Kinds, usual_total: int, **limits: float
) -> list[str]:
    return [
        kind for kind, found in counts.items() if is_excessive(found, total, usual.at_most(kind), usual_total, **limits)
    ]


def highest_rate(kinds: Iterable[str], usual: Kinds, usual_total: int) -> float:
    return max((usual.counts.get(kind, 0) for kind in kinds), default=0) / max(usual_total, 1)


def _group_sizes(found: Found, rows: int) -> list[tuple[int, int]]:
    """Returns pairs of a group size and the number of such groups. A group is a record and all its copies."""
    first, is_of_new = np.arange(rows), found.originals >= 0
    first[found.rows[is_of_new]] = found.originals[is_of_new]
    while not np.array_equal(further := first[first], first):
        first = further
    sizes, groups = np.unique(np.bincount(first), return_counts=True)
    return [(size, number) for size, number in zip(sizes.tolist(), groups.tolist(), strict=True) if size > 1]


def _expected_copies(groups: list[tuple[int, int]], total: int, size: int) -> float:
    """Returns the expected number of copies in a random sample of `size` of the `total` records.

    `groups` is as `_group_sizes` gives it. The first member of a group in the sample does not count as a copy.
    """

    def chance_of_none(members: int) -> float:
        others = total - members
        if others < size:
            return 0
        return exp(lgamma(others + 1) - lgamma(others - size + 1) - lgamma(total + 1) + lgamma(total - size + 1))

    return max(sum(number * (members * size / total - 1 + chance_of_none(members)) for members, number in groups), 0)


_NEGLIGIBLE = 1e-12


def fisher_p(found: int, total: int, other_found: int, other_total: int) -> float:
    """Fisher's one-sided test: the chance of `found` or more in `total`, if both groups have one rate."""
    both = found + other_found
    if found * other_total <= other_found * total:
        return 1.0  # no rule asks how unremarkable a lower rate is

    def log_choose(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    term = exp(log_choose(total, found) + log_choose(other_total, other_found) - log_choose(total + other_total, both))
    chance = 0.0
    for here in range(found, min(total, both) + 1):
        chance += term
        term *= (total - here) * (both - here) / ((here + 1) * (other_total - both + here + 1))
        if term <= chance * _NEGLIGIBLE:
            break
    return chance


def poisson_p(found: int, expected: float) -> float:
    """The chance of `found` or more, where `expected` is the mean."""
    if found <= expected:
        return 1.0
    term, chance = exp(found * log(expected) - expected - lgamma(found + 1)), 0.0
    while term > chance * _NEGLIGIBLE:
        chance += term
        found += 1
        term *= expected / found
    return chance

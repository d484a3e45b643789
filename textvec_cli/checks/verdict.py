"""From what each rule finds to a report: which rules fail, and on which records."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from textvec_cli.checks.baseline import Baseline, as_lines, familiar_shares, frequent_words, from_lines, median_share
from textvec_cli.checks.facts import Records
from textvec_cli.checks.known_records import Growth, keys_of
from textvec_cli.checks.rules import RULE_BY_NAME, RULES
from textvec_cli.checks.rules.base import Batch, Found, Rule, Skipped
from textvec_cli.checks.waivers import can_be_waived, waivers_for, with_waivers
from textvec_cli.errors import TextvecError, in_python, named, spelled
from textvec_cli.execution.threads import map_beside
from textvec_cli.model.amounts import as_number, parse_amount, parse_share
from textvec_cli.model.arrays import Array

Status = Literal["failed", "warning", "ok", "skipped"]

_FINDINGS_IN_A_REPORT = 10
_MANY_WORDS = 200_000


@dataclass
class Finding:
    id: str | None  # a broken record has none
    place: str  # file:line
    detail: str
    text_hash: str | None = None
    waived: bool = False


@dataclass
class RuleReport:
    name: str
    kind: str
    status: Status
    count: int = 0
    rate: float = 0
    reference_rate: float | None = None
    limit: str | None = None  # from --max
    value: float | None = None  # of a rule that measures the whole batch
    note: str | None = None  # why it was skipped or gave up, or a remark
    findings: list[Finding] = field(default_factory=list)  # the first few, with the waived ones last
    waived: int = 0  # how many of `count` the reference had already
    new_rate: float | None = None  # among the new records, where that is what was judged
    gave_up: bool = False


@dataclass
class CheckReport:
    passed: bool
    records: int  # that could be read and were judged
    rules: list[RuleReport]
    notes: list[str] = field(default_factory=list)
    new_records: int | None = None  # new or changed, if the input is the reference, grown or edited
    gone_records: int | None = None
    waived_secrets: list[Finding] = field(default_factory=list)  # by the baseline that this run saved


class _Verdict(NamedTuple):
    found: Found
    fails: bool
    reference_rate: float | None = None
    is_waived: Array | None = None  # for each finding
    new_rate: float | None = None


#: Maps a rule's name to a function that yields all of its findings.
AllFindings = Mapping[str, Callable[[], Iterator[Finding]]]


def baseline_of(records: Records, is_saved: bool) -> Baseline:
    """Only a baseline that somebody saves can waive a rule that is never excused, such as `secret`."""
    words, keys, waivers = frequent_words(records), keys_of(records), {}
    for rule in RULES:
        if can_be_waived(rule) and (is_saved or not rule.is_never_excused):
            with suppress(Skipped):
                if lines := as_lines(waivers_for(rule, rule.find(Batch(records)), records, keys)):
                    waivers[rule.name] = lines
    return Baseline(
        len(records),
        len(records.distinct),
        records.label_counts,
        words,
        median_share(familiar_shares(records, words)[1]),
        {rule.name: rule.rate_in(records) for rule in RULES},
        waivers,
        as_lines(keys),
    )


def secrets_in(records: Records) -> list[Finding]:
    """The secrets that a baseline of these records waives."""
    rule = RULE_BY_NAME["secret"]
    found = rule.find(Batch(records))
    return list(_findings(rule, _Verdict(found, False, is_waived=np.ones(len(found.rows), bool)), records))


def judge(
    batch: Batch, limits: Mapping[str, str], ignored: set[str], new_only: bool, cores: int = 1
) -> tuple[list[RuleReport], AllFindings]:
    records, growth = batch.records, batch.growth

    @cache
    def new() -> Records:
        return records.take(np.arange(growth.old if growth else 0, len(records)))

    def judged(rule: Rule) -> tuple[RuleReport, Callable[[], Iterator[Finding]] | None]:
        limit, its_batch = limits.get(rule.name), batch
        if batch.reference and rule.name not in batch.reference.rules:  # the rule is younger than the baseline
            its_batch = batch._replace(reference=None, growth=None)
        elif rule.kind == "note" and new_only and len(new()):
            its_batch = batch._replace(records=new(), growth=None)
        try:
            if rule.name in ignored:
                raise Skipped(named("ignore"))
            verdict = _verdict(rule, its_batch, limit, new)
        except Skipped as reason:
            if limit is not None and len(records):
                raise TextvecError(f"{spelled_limit(rule.name, limit)} cannot be checked: {reason}.") from None
            return RuleReport(rule.name, rule.kind, "skipped", note=str(reason)), None
        return _report(rule, verdict, limit, its_batch.records), partial(_findings, rule, verdict, its_batch.records)

    if cores > 1 and len(records.texts.words) > _MANY_WORDS:
        records.texts.word_hashes  # noqa: B018 (or both threads would work them out)
        results = map_beside(judged, RULES, RULE_BY_NAME["near-duplicate" if batch.holdout is None else "leak"])
    else:
        results = list(map(judged, RULES))
    return [report for report, _ in results], {report.name: findings for report, findings in results if findings}


def spelled_limit(rule: str, limit: str) -> str:
    """A rule's limit, as this user would type it."""
    return spelled(max={rule: as_number(limit)} if in_python.get() else f"{rule}={limit}")


def parse_limit(rule: Rule, limit: str, total: int) -> Fraction:
    name = f"max[{rule.name!r}]" if in_python.get() else f"{named('max')} {rule.name}:"
    return parse_share(name, limit) if rule.kind == "note" else parse_amount(name, limit, total)


def _verdict(rule: Rule, batch: Batch, limit: str | None, new: Callable[[], Records]) -> _Verdict:
    if limit is not None:
        found = rule.find(batch)
        amount = len(found.rows) if found.value is None else Fraction(str(found.value))
        return _Verdict(found, amount > parse_limit(rule, limit, _total(rule, batch.records)))
    if batch.reference and batch.growth and rule.kind == "warning":
        return _by_new_records(rule, batch, batch.growth, new())
    if batch.reference and batch.growth and can_be_waived(rule):
        waivers = from_lines(batch.reference.waivers.get(rule.name, []))
        found, is_waived = with_waivers(rule, rule.find(batch), batch.records, batch.growth.keys, waivers)
        return _Verdict(found, not is_waived.all(), is_waived=is_waived)
    return _Verdict(*rule.judge(batch))


def _by_new_records(rule: Rule, batch: Batch, growth: Growth, new: Records) -> _Verdict:
    """Lists a warning's findings in the whole corpus, and judges its rate among the new records."""
    in_all, old = rule.find(batch), growth.old
    unjudged = _Verdict(in_all, False, is_waived=in_all.rows < old)
    if not len(new):
        return unjudged
    try:
        in_new, fails, reference_rate = rule.judge_new(batch._replace(records=new, growth=None), in_all, old)
    except Skipped:
        return unjudged
    first = int(in_all.rows.searchsorted(old))
    if not fails:
        return unjudged._replace(reference_rate=reference_rate, new_rate=(len(in_all.rows) - first) / len(new))

    def detail(at: int) -> str:
        return in_all.detail(at) if at < first else in_new.detail(at - first)

    found = replace(in_all, rows=np.append(in_all.rows[:first], in_new.rows + old), detail=detail)
    return _Verdict(found, True, reference_rate, found.rows < old, len(in_new.rows) / len(new))


def _report(rule: Rule, verdict: _Verdict, limit: str | None, records: Records) -> RuleReport:
    found, count = verdict.found, len(verdict.found.rows)
    is_undecided = bool(found.gave_up) and (rule.kind == "error" or limit is not None)
    return RuleReport(
        rule.name,
        rule.kind,
        "failed" if verdict.fails or is_undecided else "warning" if count or found.gave_up else "ok",
        count,
        count / max(_total(rule, records), 1),
        verdict.reference_rate,
        limit,
        found.value,
        "; ".join(filter(None, [found.gave_up, found.note])) or None,
        list(islice(_findings(rule, verdict, records), _FINDINGS_IN_A_REPORT)),
        0 if verdict.is_waived is None else int(verdict.is_waived.sum()),
        verdict.new_rate,
        bool(found.gave_up),
    )


def _total(rule: Rule, records: Records) -> int:
    return len(records) + len(records.broken) * (rule.name == "broken")


def _findings(rule: Rule, verdict: _Verdict, records: Records) -> Iterator[Finding]:
    """Yields the findings in the input's order, but the waived ones last."""
    found = verdict.found
    if rule.name == "broken":
        for file, number, cause in (records.broken[row] for row in found.rows):
            yield Finding(None, f"{file}:{number}", cause)
        return
    is_waived = np.zeros(len(found.rows), bool) if verdict.is_waived is None else verdict.is_waived
    for at in map(int, np.lexsort((records.in_input[found.rows], is_waived))):
        row = found.rows[at]
        name, text_hash = records.names.id(records.in_input[row]), records.facts["text_hash"][row]
        yield Finding(name, records.place(row), found.detail(at), f"{text_hash:016x}", bool(is_waived[at]))

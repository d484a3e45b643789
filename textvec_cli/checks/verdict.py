"""From what each rule finds to a report: which rules fail, and on which records."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import Literal

from textvec_cli.checks.baseline import Baseline, familiar_shares, frequent_words, median_share, text_sample
from textvec_cli.checks.facts import Records
from textvec_cli.checks.rules import RULES
from textvec_cli.checks.rules.base import Batch, Found, Judged, Rule, Skipped
from textvec_cli.errors import TextvecError, in_python, named, spelled
from textvec_cli.model.amounts import as_number, parse_amount, parse_share

Status = Literal["failed", "warning", "ok", "skipped"]

_FINDINGS_IN_A_REPORT = 10


@dataclass
class Finding:
    id: str | None  # a broken record has none
    place: str  # file:line
    detail: str
    text_hash: str | None = None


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
    note: str | None = None  # why it was skipped, or what it could not search
    findings: list[Finding] = field(default_factory=list)  # the first few


@dataclass
class CheckReport:
    passed: bool
    records: int  # that could be read and were judged
    rules: list[RuleReport]
    notes: list[str] = field(default_factory=list)


#: Maps a rule's name to a function that yields all of its findings.
AllFindings = Mapping[str, Callable[[], Iterator[Finding]]]


def baseline_of(records: Records) -> Baseline:
    words = frequent_words(records)
    return Baseline(
        len(records),
        len(records.distinct),
        records.label_counts,
        words,
        median_share(familiar_shares(records, words)[1]),
        text_sample(records.facts["text_hash"][records.distinct]),
        {rule.name: rule.rate_in(records) for rule in RULES},
    )


def judge(batch: Batch, limits: Mapping[str, str], ignored: set[str]) -> tuple[list[RuleReport], AllFindings]:
    reports, all_findings = [], {}
    for rule in RULES:
        limit = limits.get(rule.name)
        try:
            if rule.name in ignored:
                raise Skipped(named("ignore"))
            found, fails, reference_rate = rule.judge(batch) if limit is None else _judged_by_limit(rule, batch, limit)
        except Skipped as reason:
            if limit is not None and len(batch.records):
                raise TextvecError(f"{spelled_limit(rule.name, limit)} cannot be checked: {reason}.") from None
            reports.append(RuleReport(rule.name, rule.kind, "skipped", note=str(reason)))
            continue
        all_findings[rule.name] = findings = _lister(rule, found, batch.records)
        count = len(found.rows)
        status: Status = "failed" if fails else "warning" if count else "ok"
        rate, first = count / max(_total(rule, batch.records), 1), list(islice(findings(), _FINDINGS_IN_A_REPORT))
        reports.append(
            RuleReport(
                rule.name, rule.kind, status, count, rate, reference_rate, limit, found.value, found.note or None, first
            )
        )
    return reports, all_findings


def spelled_limit(rule: str, limit: str) -> str:
    """A rule's limit, as this user would type it."""
    return spelled(max={rule: as_number(limit)} if in_python.get() else f"{rule}={limit}")


def parse_limit(rule: Rule, limit: str, total: int) -> Fraction:
    name = f"max[{rule.name!r}]" if in_python.get() else f"{named('max')} {rule.name}:"
    return parse_share(name, limit) if rule.kind == "note" else parse_amount(name, limit, total)


def _judged_by_limit(rule: Rule, batch: Batch, limit: str) -> Judged:
    found = rule.find(batch)
    amount = len(found.rows) if found.value is None else Fraction(str(found.value))
    return Judged(found, amount > parse_limit(rule, limit, _total(rule, batch.records)))


def _total(rule: Rule, records: Records) -> int:
    return len(records) + len(records.broken) * (rule.name == "broken")


def _lister(rule: Rule, found: Found, records: Records) -> Callable[[], Iterator[Finding]]:
    def findings() -> Iterator[Finding]:
        for at, row in enumerate(found.rows):
            if rule.name == "broken":
                file, number, cause = records.broken[row]
                yield Finding(None, f"{file}:{number}", cause)
            else:
                name, text_hash = records.names.id(records.in_input[row]), records.facts["text_hash"][row]
                yield Finding(name, records.place(row), found.detail(at), f"{text_hash:016x}")

    return findings

"""The words for a rule and for a finding, which all the reports of `check` share."""

from textvec_cli.errors import plural
lazy from textvec_cli.checks.rules import RULE_BY_NAME
lazy from textvec_cli.checks.verdict import Finding, RuleReport

_LONGEST_ID = 40


def measure(rule: RuleReport) -> str:
    """How much the rule found, and what that was compared with."""
    parts = [f"{plural(rule.count, 'record')} ({_percent(rule.rate)})"] if rule.count else []
    if rule.waived:
        parts.append("waived" if rule.waived == rule.count else f"{rule.waived:,} waived")
    parts += [] if rule.value is None else [f"{rule.value:.3f}"]
    parts += [] if rule.limit is None else [f"limit {rule.limit}"]
    if rule.count > rule.waived and rule.reference_rate is not None:
        parts += [] if rule.new_rate is None else [f"the new records have {_percent(rule.new_rate)}"]
        parts.append(f"the reference has {_percent(rule.reference_rate)}")
    return "; ".join(parts + ([rule.note] if rule.note else []))


def advice(rule: RuleReport) -> str:
    if rule.gave_up and not rule.count:
        return "The rule could not search every record. Check the corpus in smaller parts."
    return RULE_BY_NAME[rule.name].advice


def described(finding: Finding) -> str:
    """Returns a finding's detail, after its id unless the finding's place shows that id already."""
    if finding.id is None or finding.place.endswith((finding.id, f"{finding.id}:1")):
        return finding.detail
    return f"[{finding.id[:_LONGEST_ID]}] {finding.detail}"


def _percent(rate: float) -> str:
    return "under 0.1%" if 0 < rate < 0.001 else f"{rate:.1%}"

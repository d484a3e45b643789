"""`textvec check`: its options, and its report for a terminal."""

from __future__ import annotations

import os
import sys
import textwrap
from typing import TextIO
lazy import shutil

from textvec_cli.checks.secrets import masked
from textvec_cli.cli.ci_formats import annotations_for_github, junit_xml
from textvec_cli.cli.command import defines
from textvec_cli.cli.rule_lines import advice, described, measure
from textvec_cli.cli.summaries import CHECK_FAILED, summarize
from textvec_cli.cli.terminal import Block, Facts, Heading, Table, printable, show, show_json, width_of
from textvec_cli.errors import TextvecError, plural, some
from textvec_cli.options.check import NOT_FOR_CHECK, CheckOptions, CheckOutput
from textvec_cli.options.declare import require_choice
from textvec_cli.storage.atomic import is_stream
lazy from textvec_cli.checks.rules import RULE_BY_NAME
lazy from textvec_cli.checks.verdict import CheckReport, RuleReport
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.check import check_corpus


@defines(
    "[CORPUS]...",
    ("against", "holdout", "save_baseline", "findings", "format", "explain"),
    NOT_FOR_CHECK,
    reads_corpus=True,
)
def command(job: Job, options: CheckOptions, output: CheckOutput) -> int:
    """Find what is wrong with a corpus, record by record. Exit status 1 if a rule fails.

    By itself, a corpus fails on errors, such as broken records, garbled text and secrets. Against a reference, it
    also fails on whatever has become more frequent, such as copies, markup and cut texts. If the corpus is the
    reference, grown or edited, its old findings are waived, and every new error fails.

    Examples:
        textvec check reviews.jsonl
        textvec check train.jsonl --save-baseline baseline.json
        textvec check batch.jsonl --against baseline.json --holdout test.jsonl
        textvec check --explain near-duplicate
    """
    if output.explain is not None:
        if job.sources:
            raise TextvecError("--explain checks nothing. Leave it out, or leave out the corpus.")
        return explain(output.explain)
    if not job.sources:
        raise TextvecError("Give a corpus to check, or --explain RULE.")
    output = output.one_of("json", "format")
    if output.json or output.format != "text":
        _require_free_stdout(options, "--json" if output.json else f"--format {output.format}")
    return present(check_corpus(job, options), job, options, output)


_ORDER = ("failed", "warning", "ok", "skipped")
_FINDINGS_ON_A_TERMINAL = 3


def _require_free_stdout(options: CheckOptions, report_flag: str) -> None:
    for flag, path in (("--findings", options.findings), ("--save-baseline", options.save_baseline)):
        if path is not None and (path == "-" or os.path.abspath(path) in ("/dev/stdout", "/dev/fd/1")):
            raise TextvecError(f"{report_flag} and {flag} {path} would share standard output. Give {flag} a file.")


def explain(name: str) -> int:
    require_choice("--explain", name, RULE_BY_NAME)
    rule = RULE_BY_NAME[name]
    paragraphs = [textwrap.fill(" ".join(each.split()), 78) for each in rule.explanation.split("\n\n")]
    print(f"{name} ({rule.kind})", *paragraphs, sep="\n\n")
    return 0


def present(report: CheckReport, job: Job, options: CheckOptions, output: CheckOutput) -> int:
    name = masked(some(map(str, job.sources), 3))
    rules = sorted(report.rules, key=lambda rule: _ORDER.index(rule.status))
    stdout_has_data = any(map(is_stream, options.values_of_kind("output")))
    if output.json:
        show_json(report)
    elif output.format != "text":
        text = annotations_for_github(report, job.reading) if output.format == "github" else junit_xml(report, name)
        sys.stdout.buffer.write(text.encode())
    elif not output.quiet:
        against = f", against {masked(options.against)}" if options.against else ""
        title = Heading(f"{name}: {plural(report.records, 'record')}{against}")
        blocks = _blocks(report, rules, sys.stderr if stdout_has_data else sys.stdout)
        summarize([title, *blocks, Heading(_verdict(report))], output, stdout_has_data)
    elif not report.passed:
        failed = [rule for rule in rules if rule.status == "failed"]
        show([*_blocks(report, failed, sys.stderr), Heading(_verdict(report))], sys.stderr)
    else:
        show(_waived_secrets(report, sys.stderr), sys.stderr)
    return 0 if report.passed else CHECK_FAILED


def _blocks(report: CheckReport, rules: list[RuleReport], stream: TextIO) -> list[Block]:
    """A line for each rule, and then the first records of those that found something."""
    rows = [(rule.status.replace("failed", "FAILED"), rule.name, measure(rule)) for rule in rules]
    blocks: list[Block] = [Table((), rows, "<<<")] if rows else []
    # List records for the failed rules. If none failed, list them for warnings that no reference or limit excuses.
    explained = [rule for rule in rules if rule.status == "failed"] or [
        rule
        for rule in rules
        if rule.count > rule.waived
        and rule.reference_rate is None
        and rule.limit is None
        and not (rule.name == "secret" and report.waived_secrets)
    ]
    for rule in explained:
        listed = [finding for finding in rule.findings if not finding.waived][:_FINDINGS_ON_A_TERMINAL]
        shown = [(finding.place, described(finding)) for finding in listed]
        more = [("", f"and {rest:,} more")] if (rest := rule.count - rule.waived - len(shown)) else []
        blocks += [Heading(f"{rule.name}: {advice(rule)}"), *([_places(shown + more, stream)] if shown else [])]
    blocks += _waived_secrets(report, stream)
    return blocks + ([Facts([("note", note) for note in report.notes])] if report.notes else [])


def _places(rows: list[tuple[str, str]], stream: TextIO) -> Block:
    """A place that is folded can be neither read nor clicked, so a long one gets a line of its own."""
    columns = shutil.get_terminal_size().columns
    place, detail = (max(map(width_of, column)) for column in zip(*rows, strict=True))
    if not stream.isatty() or place + detail + 4 <= columns or 3 * place <= columns:
        return Facts(rows)
    wrapper = textwrap.TextWrapper(max(columns - 2, 20), "  ", "  ", break_long_words=False, break_on_hyphens=False)
    lines = [
        line for first, second in rows for line in ([first, *wrapper.wrap(printable(second))] if first else [second])
    ]
    return Table((), [(line,) for line in lines], "<")


def _waived_secrets(report: CheckReport, stream: TextIO) -> list[Block]:
    if not report.waived_secrets:
        return []
    heading = Heading("The baseline waives these secrets. Revoke any that is real.")
    return [heading, _places([(finding.place, described(finding)) for finding in report.waived_secrets], stream)]


def _verdict(report: CheckReport) -> str:
    failed = [rule.name for rule in report.rules if rule.status == "failed"]
    warnings = sum(rule.status == "warning" for rule in report.rules)
    if report.passed:
        return "Passed" + (f", with {plural(warnings, 'warning')}." if warnings else ".")
    return f"Failed: {', '.join(failed) or 'there are no records'}."

"""`textvec check`: its options, and its report for a terminal, as JSON, as GitHub's annotations or as JUnit's XML."""

from __future__ import annotations

import os
import re
import sys
import textwrap
from typing import TYPE_CHECKING

from textvec_cli.checks.secrets import masked
from textvec_cli.cli.command import defines
from textvec_cli.cli.summaries import CHECK_FAILED, summarize
from textvec_cli.cli.terminal import Block, Facts, Heading, Table, printable, show, show_json
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError, plural, some
from textvec_cli.options.checking import NOT_FOR_CHECK, CheckOptions, CheckOutput
from textvec_cli.options.declare import require_choice
from textvec_cli.options.reading import BINARY_FORMATS, FORMAT_BY_SUFFIX, ReadingOptions
from textvec_cli.storage.atomic import is_stream

if TYPE_CHECKING:
    from textvec_cli.checks.verdict import CheckReport, Finding, RuleReport
    from textvec_cli.pipeline.job import Job


@defines(
    "[CORPUS]...",
    ("against", "holdout", "save_baseline", "findings", "format", "explain"),
    NOT_FOR_CHECK,
    reads_corpus=True,
)
def command(job: Job, options: CheckOptions, output: CheckOutput) -> int:
    """Find what is wrong with a corpus, record by record. Exit status 1 if a rule fails.

    By itself, a corpus fails on errors, such as broken records, garbled text and secrets. Against a reference, it
    also fails on whatever has become more frequent, such as copies, markup and cut texts.

    Examples:
        textvec check reviews.jsonl
        textvec check train.jsonl --save-baseline baseline.json
        textvec check batch.jsonl --against baseline.json --holdout test.jsonl
        textvec check --explain near-duplicate
    """
    from textvec_cli.tasks.check import check_corpus

    if output.explain is not None:
        if job.sources:
            raise TextvecError("--explain checks nothing. Leave it out, or leave out the corpus.")
        return explain(output.explain)
    if not job.sources:
        raise TextvecError("Give a corpus to check, or --explain RULE.")
    output = output.one_of("json", "format")
    return present(check_corpus(job, options), job, options, output)


_ORDER = ("failed", "warning", "ok", "skipped")
_FINDINGS_ON_A_TERMINAL = 3
_LONGEST_ID = 40


def explain(name: str) -> int:
    from textvec_cli.checks.rules import RULE_BY_NAME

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
        text = _annotations(report, rules, job.reading) if output.format == "github" else _junit(report, name)
        sys.stdout.buffer.write(text.encode())
    elif not output.quiet:
        against = f", against {masked(options.against)}" if options.against else ""
        title = Heading(f"{name}: {plural(report.records, 'new record' if options.new_only else 'record')}{against}")
        summarize([title, *_blocks(report, rules), Heading(_verdict(report))], output, stdout_has_data)
    elif not report.passed:
        show(
            [*_blocks(report, [rule for rule in rules if rule.status == "failed"]), Heading(_verdict(report))],
            sys.stderr,
        )
    return 0 if report.passed else CHECK_FAILED


def _blocks(report: CheckReport, rules: list[RuleReport]) -> list[Block]:
    """A line for each rule, and then the first records of those that found something."""
    from textvec_cli.checks.rules import RULE_BY_NAME

    rows = [(rule.status.replace("failed", "FAILED"), rule.name, _measure(rule)) for rule in rules]
    blocks: list[Block] = [Table((), rows, "<<<")] if rows else []
    # List records for the failed rules. If none failed, list them for warnings that no reference or limit excuses.
    explained = [rule for rule in rules if rule.status == "failed"] or [
        rule for rule in rules if rule.status == "warning" and rule.reference_rate is None and rule.limit is None
    ]
    for rule in explained:
        shown = [(finding.place, _described(finding)) for finding in rule.findings[:_FINDINGS_ON_A_TERMINAL]]
        more = [("", f"and {rule.count - len(shown):,} more")] if rule.count > len(shown) else []
        blocks += [Heading(f"{rule.name}: {RULE_BY_NAME[rule.name].advice}"), *([Facts(shown + more)] if shown else [])]
    return blocks + ([Facts([("note", note) for note in report.notes])] if report.notes else [])


def _measure(rule: RuleReport) -> str:
    parts = [f"{plural(rule.count, 'record')} ({_percent(rule.rate)})"] if rule.count else []
    parts += [] if rule.value is None else [f"{rule.value:.3f}"]
    parts += [] if rule.limit is None else [f"limit {rule.limit}"]
    parts += (
        [f"the reference has {_percent(rule.reference_rate)}"] if rule.count and rule.reference_rate is not None else []
    )
    return "; ".join(parts + ([rule.note] if rule.note else []))


def _percent(rate: float) -> str:
    return "under 0.1%" if 0 < rate < 0.001 else f"{rate:.1%}"


def _described(finding: Finding) -> str:
    """Returns a finding's detail, after its id unless the finding's place shows that id already."""
    if finding.id is None or finding.place.endswith((finding.id, f"{finding.id}:1")):
        return finding.detail
    return f"[{finding.id[:_LONGEST_ID]}] {finding.detail}"


def _verdict(report: CheckReport) -> str:
    failed = [rule.name for rule in report.rules if rule.status == "failed"]
    warnings = sum(rule.status == "warning" for rule in report.rules)
    if report.passed:
        return "Passed" + (f", with {plural(warnings, 'warning')}." if warnings else ".")
    return f"Failed: {', '.join(failed) or 'there are no records'}."


def _is_numbered_by_line(file: str, reading: ReadingOptions) -> bool:
    """Whether a finding's number is a line of this file. It is not for a pipe, an archive's member or Parquet."""
    from textvec_cli.corpus.formats.jsonl import has_a_record_a_line

    if not os.path.isfile(file):
        return False
    source = Source(file)
    file_format = "lines" if reading.lines else reading.input_format or FORMAT_BY_SUFFIX.get(source.suffix)
    if file_format in ("json", "jsonl"):
        return has_a_record_a_line(source, reading.encoding) and reading.records is None
    return file_format not in BINARY_FORMATS


def _annotations(report: CheckReport, rules: list[RuleReport], reading: ReadingOptions) -> str:
    """GitHub takes each line that starts with `::` as a command, so corpus text must never start one."""
    from textvec_cli.checks.rules import RULE_BY_NAME

    def escaped(text: str, also: str = "") -> str:
        return re.sub(f"[%{also}]|(?<=#)#(?=\\[)|(?<=:):", lambda match: f"%{ord(match[0]):02X}", printable(text))

    lines = []
    for rule in rules:
        level = "error" if rule.status == "failed" else "warning"
        if rule.status in ("failed", "warning") or (rule.status == "ok" and rule.note):
            lines.append(
                f"::{level} title={rule.name}::{escaped(f'{_measure(rule)}. {RULE_BY_NAME[rule.name].advice}')}"
            )
        for finding in rule.findings:
            file, _, number = finding.place.rpartition(":")
            line, start = (f"line={number},", "") if _is_numbered_by_line(file, reading) else ("", f"{finding.place} ")
            message = escaped(start + _described(finding))
            lines.append(f"::{level} file={escaped(file, ':,')},{line}title={rule.name}::{message}")
    lines += [f"::{'notice' if report.records or report.passed else 'error'}::{escaped(note)}" for note in report.notes]
    return "".join(f"{line}\n" for line in lines)


def _junit(report: CheckReport, name: str) -> str:
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    from textvec_cli.checks.rules import RULE_BY_NAME

    def clean(text: str) -> str:
        """XML cannot hold control characters or these two, even escaped."""
        return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))

    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name=clean(f"textvec check {name}"))
    has_no_records = not report.passed and all(rule.status != "failed" for rule in report.rules)
    if has_no_records:
        SubElement(
            SubElement(suite, "testcase", classname="textvec", name="records"), "failure", message=report.notes[-1]
        )
    for rule in report.rules:
        case = SubElement(suite, "testcase", classname="textvec", name=rule.name)
        findings = [clean(f"{finding.place} {_described(finding)}") for finding in rule.findings]
        if rule.status == "skipped":
            SubElement(case, "skipped", message=_measure(rule))
        elif rule.status == "failed":
            SubElement(case, "failure", message=_measure(rule)).text = "\n".join(
                [*findings, RULE_BY_NAME[rule.name].advice]
            )
        elif _measure(rule):
            SubElement(case, "system-out").text = "\n".join([_measure(rule), *findings])
    for key, path in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(key, str(len(suite.findall(path))))
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, "unicode")}\n'

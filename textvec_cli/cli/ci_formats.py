"""The report of `check` for a CI service: GitHub's annotations, and JUnit's XML."""

import os
import re
lazy from pathlib import Path
lazy from xml.etree.ElementTree import Element, SubElement, indent, tostring

from textvec_cli.cli.rule_lines import advice, described, measure
from textvec_cli.cli.terminal import printable
from textvec_cli.corpus.files.sources import Source
from textvec_cli.options.reading import BINARY_FORMATS, FORMAT_BY_SUFFIX, ReadingOptions
lazy from textvec_cli.checks.verdict import CheckReport, Finding
lazy from textvec_cli.corpus.formats.jsonl import has_a_record_a_line


def annotations_for_github(report: CheckReport, reading: ReadingOptions) -> str:
    """The runner keeps ten annotations of each level in a step, so every rule has one before any has a second.

    The others reach only the log, which shows no file or title. So each message names its rule and its place.
    """

    def line(level: str, rule: str, finding: Finding | None, *sentences: str) -> str:
        properties = {**(_position(finding, reading) if finding else {}), "title": rule}
        message = ". ".join([*([_placed(finding)] if finding else []), *sentences])
        listed = ",".join(f"{key}={_escaped(value, '%:,')}" for key, value in properties.items())
        return f"::{level} {listed}::{_escaped(f'{rule}: {message}')}"

    firsts, others, waived = [], [], []
    for rule in sorted(report.rules, key=lambda rule: rule.status != "failed"):
        level = "error" if rule.status == "failed" else "warning"
        findings = [finding for finding in rule.findings if not finding.waived]
        if findings or rule.gave_up or rule.status == "failed":
            firsts.append(line(level, rule.name, next(iter(findings), None), measure(rule), advice(rule)))
            others += [line(level, rule.name, finding) for finding in findings[1:]]
        elif rule.waived or (rule.status != "skipped" and rule.note):
            waived.append(line("notice", rule.name, None, measure(rule)))
    notes = [f"::{'notice' if report.records else 'error'}::{_escaped(note)}" for note in report.notes]
    secrets = [line("notice", "secret", finding, "The baseline waives it.") for finding in report.waived_secrets]
    return "".join(f"{each}\n" for each in (*firsts, *others, *notes, *secrets, *waived))


def _escaped(text: str, characters: str = "%") -> str:
    """The runner decodes `%25` in a message, and `%3A` and `%2C` too in a property.

    It takes each line for one command, and `printable` leaves no line break, so corpus text can never start one.
    """
    return re.sub(f"[{characters}]", lambda match: f"%{ord(match[0]):02X}", printable(text))


def _placed(finding: Finding) -> str:
    return f"{finding.place} {described(finding)}"


def _position(finding: Finding, reading: ReadingOptions) -> dict[str, str]:
    """The file and line of an annotation. A pipe or an archive's member has neither, and Parquet has no line."""
    file, _, number = finding.place.rpartition(":")
    if not os.path.isfile(file):
        return {}
    source = Source(file)
    file_format = "lines" if reading.lines else reading.input_format or FORMAT_BY_SUFFIX.get(source.suffix)
    if file_format in ("json", "jsonl"):
        has_lines = has_a_record_a_line(source, reading.encoding) and reading.records is None
    else:
        has_lines = file_format not in BINARY_FORMATS
    return {"file": _from_the_root(file), **({"line": number} if has_lines else {})}


def _from_the_root(file: str) -> str:
    """The file's path in its repository, which is how GitHub finds it, whatever folder the step runs in."""
    path = Path(file).resolve()
    named = os.environ.get("GITHUB_WORKSPACE")
    workspace = [folder for folder in path.parents if named and folder == Path(named).resolve()]
    roots = [folder for folder in (*workspace, *path.parents) if os.path.exists(folder / ".git")] or workspace
    return (path.relative_to(roots[0]) if roots else Path(file)).as_posix()


def junit_xml(report: CheckReport, name: str) -> str:
    """Some services show only an element's body, so that repeats its `message`."""

    def clean(text: str) -> str:
        """XML cannot hold control characters or these two, even escaped."""
        return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))

    def add(case: Element, tag: str, message: str, *more: str) -> None:
        attributes = {} if tag == "system-out" else {"message": clean(message)}
        SubElement(case, tag, attributes).text = "\n".join(map(clean, [message, *more]))

    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name=clean(f"textvec check {name}"))
    if not report.passed and all(rule.status != "failed" for rule in report.rules):
        add(SubElement(suite, "testcase", classname="textvec", name="records"), "failure", "there are no records")
    for rule in report.rules:
        case = SubElement(suite, "testcase", classname="textvec", name=rule.name)
        findings = [_placed(finding) + " (waived)" * finding.waived for finding in rule.findings]
        if rule.status == "skipped":
            add(case, "skipped", measure(rule))
        elif rule.status == "failed":
            add(case, "failure", measure(rule), *findings, advice(rule))
        elif measure(rule):
            add(case, "system-out", measure(rule), *findings)
    if notes := [*report.notes, *(f"the baseline waives a secret: {_placed(each)}" for each in report.waived_secrets)]:
        add(suite, "system-out", *notes)
    for key, path in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(key, str(len(suite.findall(path))))
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, "unicode")}\n'

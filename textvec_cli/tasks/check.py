"""Checking a corpus, by itself or against a reference."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textvec_cli.checks.baseline import Baseline, from_lines, is_baseline, read_baseline
from textvec_cli.checks.examine import examine_corpus
from textvec_cli.checks.facts import Records
from textvec_cli.checks.findings_file import is_findings, write_findings
from textvec_cli.checks.known_records import as_grown
from textvec_cli.checks.rules import RULE_BY_NAME
from textvec_cli.checks.rules.base import Batch
from textvec_cli.checks.rules.content import forbidden_patterns
from textvec_cli.checks.verdict import CheckReport, baseline_of, judge, parse_limit, secrets_in, spelled_limit
from textvec_cli.checks.waivers import NEVER_WAIVED
from textvec_cli.corpus.files.sources import STANDARD_STREAM, Source
from textvec_cli.corpus.records import NoSuchField
from textvec_cli.errors import TextvecError, in_python, named, plural, spelled, with_value
from textvec_cli.execution.runner import cores_for
from textvec_cli.options.check import CheckOptions
from textvec_cli.options.declare import require_choice
from textvec_cli.options.reading import FORMAT_BY_SUFFIX
from textvec_cli.pipeline.job import Job
from textvec_cli.storage.atomic import Writer, write_outputs
from textvec_cli.storage.replacing import require_own_kind

# Any record of a holdout may have leaked, whatever its label and whichever part of the input is checked.
_NOT_FOR_A_HOLDOUT = (
    *("labels", "label_order", "label_field", "label_from", "glob", "exclude", "dedupe", "part"),
    *("where", "id_pattern", "field"),
)
_WITH_PARTS = ("json", "excel")  # the formats that may have several keys or sheets


def check_corpus(job: Job, options: CheckOptions) -> CheckReport:
    limits, ignored = _limits_and_ignored(options)
    examine = partial(examine_corpus, forbidden=forbidden_patterns(options.forbid))
    if not options.is_typed("against") and _is_one_file(options.against, options.save_baseline):
        # The config names the baseline that is being saved again.
        job = replace(job, helper_files=[path for path in job.helper_files if path != options.against])
        options = options.without(["against"], "")
    if options.against is None:
        options = options.without(["new_only"], f"without {named('against')}")
    job.require_safe_outputs()
    if _is_one_file(options.findings, options.save_baseline):
        raise TextvecError(f"{named('findings')} and {named('save_baseline')} name the same file. Give each its own.")
    require_own_kind(named("findings"), options.findings, is_findings)
    require_own_kind(named("save_baseline"), options.save_baseline, is_baseline)

    reference = _reference(job, options, examine)
    holdout = _holdout(job, options.holdout, examine) if options.holdout else None
    records, growth = examine(job), None
    if options.save_baseline and not len(records):
        raise TextvecError(f"{options.save_baseline}: a baseline needs records, and the corpus has none.")
    outputs: list[tuple[str, Writer]] = []
    secrets = []
    if options.save_baseline:
        outputs, secrets = [(options.save_baseline, baseline_of(records, is_saved=True).write)], secrets_in(records)
    if reference and reference.record_keys:
        known = from_lines(reference.record_keys)
        records, growth = as_grown(records, known, bool(reference.labels), options.new_only)

    batch = Batch(records, reference, holdout, growth)
    rules, findings = judge(batch, limits, ignored, options.new_only, cores_for(job.execution.jobs))
    report = CheckReport(False, len(records), rules, list(records.remarks), waived_secrets=secrets)
    if growth:
        report.new_records, report.gone_records = len(records) - growth.old, growth.gone
        report.notes.append(_how_it_grew(report.new_records, growth.gone, options.new_only))
    elif reference and not reference.record_keys:
        report.notes.append(f"this baseline is too old to know its records: {_save_again()}")
    if not len(records):
        report.notes.append("there are no records")
    if options.save_baseline:
        _accept(report, options.save_baseline)
    write_outputs([(options.findings, partial(write_findings, findings)), *outputs] if options.findings else outputs)
    report.passed = len(records) > 0 and all(rule.status != "failed" for rule in rules)
    return report


def _is_one_file(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return False
    first, second = ("/dev/stdout" if path == STANDARD_STREAM else path for path in (first, second))
    return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


def _how_it_grew(new: int, gone: int, is_forced: bool) -> str:
    start = "the input is taken for the reference" if is_forced else "the input is the reference"
    if not (new or gone):
        return f"{start}, with no new records"
    counts = plural(new, "new or changed record") if new else "no new records"
    missing = f"{plural(gone, 'old record')} {'is' if gone == 1 else 'are'}" if gone else "none is"
    return f"{start}, grown or edited: it has {counts}, and {missing} gone"


def _save_again() -> str:
    return f"save it again with {named('save_baseline')}"


def _accept(report: CheckReport, path: str) -> None:
    """Nothing fails in the run that saves a baseline."""
    for rule in report.rules:
        if rule.status == "failed":
            rule.status = "warning"
            if rule.name in NEVER_WAIVED:
                report.notes.append(f"{rule.name} is never waived, so it will fail the next check")
    report.notes.append(f"accepted as it is, and saved in {path}")


def _limits_and_ignored(options: CheckOptions) -> tuple[dict[str, str], set[str]]:
    """Returns the `--max` limit by rule, and the ignored rules. If the two clash, a flag beats the config."""
    limits: dict[str, str] = {}
    for entry in options.max:
        name, equals, limit = (part.strip() for part in entry.partition("="))
        if not equals:
            form, example = "a dict" if in_python.get() else "RULE=X", spelled_limit("duplicate", "1%")
            raise TextvecError(f"{with_value(named('max'), entry)} names no limit. Write {form}, as in {example}.")
        require_choice(named("max"), name, RULE_BY_NAME)
        parse_limit(RULE_BY_NAME[name], limit, 1)
        if limits.setdefault(name, limit) != limit:
            raise TextvecError(f"{named('max')} gives {name} two limits. Keep one.")
    ignored = {name.strip() for entry in options.ignore for name in entry.split(",")}
    for name in sorted(ignored):
        require_choice(named("ignore"), name, RULE_BY_NAME)
        if name in limits and options.is_typed("max") == options.is_typed("ignore"):
            limit = spelled_limit(name, limits[name])
            raise TextvecError(f"{limit} has no effect with {spelled(ignore=name)}. Leave one out.")
    if options.is_typed("max"):
        return limits, ignored - limits.keys()
    return {name: limit for name, limit in limits.items() if name not in ignored}, ignored


def _reference(job: Job, options: CheckOptions, examine: Callable[..., Records]) -> Baseline | None:
    if options.against is None:
        return None
    if is_baseline(source := Source(options.against)):
        baseline = read_baseline(source)
        if options.new_only and not baseline.record_keys:
            raise TextvecError(
                f"{named('new_only')} needs a baseline that knows its records, and {source} is too old. "
                f"Check the old corpus, and {_save_again()}."
            )
        return baseline
    records = examine(_reading_other(job, [source]))
    if not len(records):
        raise TextvecError(f"{source} is no baseline, and has no records that can be read. Check {named('against')}.")
    return baseline_of(records, is_saved=False)


def _holdout(job: Job, paths: tuple[str, ...], examine: Callable[..., Records]) -> Records:
    other = _reading_other(job, list(map(Source, paths)))
    reading = other.reading.without(_NOT_FOR_A_HOLDOUT, "")
    try:
        records = examine(replace(other, reading=reading), with_marks=False)
    except NoSuchField:  # then it is read by its own fields
        if not all(source.is_file or source.is_folder for source in other.sources):
            raise
        records = examine(replace(other, reading=reading.without(["text_field", "id_field"], "")), with_marks=False)
    for file, number, cause in records.broken:
        raise TextvecError(f"{file}:{number}: broken record: {cause}. Mend it, since a leak of it could not be found.")
    if not len(records):
        raise TextvecError(f"{paths[0]}: the holdout has no records. Check {named('holdout')}.")
    return records


def _reading_other(job: Job, sources: list[Source]) -> Job:
    """Returns the job for reading a reference or a holdout, with the input's reading options as defaults.

    If its file names tell their format and the input's do not, `--input-format` and `--lines` are not passed on.
    A file of labels is the input's alone, and a sheet or key is looked for only in the input's own format.
    """
    reading = job.reading.as_defaults()
    if reading.labels:
        reading = reading.without(["labels", "label_order", "label_field"], "")
    if not all(_may_share_a_part(job, source) for source in sources):
        reading = reading.without(["records"], "")
    if all(source.suffix in FORMAT_BY_SUFFIX for source in sources) and not any(
        source.suffix in FORMAT_BY_SUFFIX for source in job.sources
    ):
        reading = reading.without(["input_format", "lines"], "")
    return replace(
        job, sources=sources, reading=reading, helper_files=[*job.helper_files, *(each.path for each in job.sources)]
    )


def _may_share_a_part(job: Job, other: Source) -> bool:
    """Whether the sheet or key that `--records` names in the input may be in this other corpus too."""
    if (theirs := FORMAT_BY_SUFFIX.get(other.suffix)) is None:
        return True
    ours = {job.reading.input_format or FORMAT_BY_SUFFIX.get(source.suffix) for source in job.sources}
    if FORMAT_BY_SUFFIX.get(Source(job.reading.labels or "").suffix) in _WITH_PARTS and ours.isdisjoint(_WITH_PARTS):
        return False  # it is the labels' sheet or key
    return theirs in ours or (None in ours and theirs in _WITH_PARTS)

"""Checking a corpus, by itself or against a reference."""

from dataclasses import replace
from functools import partial

import numpy as np

from textvec_cli.checks.baseline import Baseline, is_baseline, read_baseline
from textvec_cli.checks.examine import examine_corpus
from textvec_cli.checks.facts import Records
from textvec_cli.checks.findings_file import is_findings, write_findings
from textvec_cli.checks.rules import RULE_BY_NAME
from textvec_cli.checks.rules.base import Batch
from textvec_cli.checks.verdict import CheckReport, baseline_of, judge, parse_limit, spelled_limit
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError, in_python, named, spelled, with_value
from textvec_cli.model.arrays import Array
from textvec_cli.options.checking import CheckOptions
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


def check_corpus(job: Job, options: CheckOptions) -> CheckReport:
    limits, ignored = _limits_and_ignored(options)
    if options.against is None:
        options = options.without(["new_only"], f"without {named('against')}")
    job.require_safe_outputs()
    require_own_kind(named("findings"), options.findings, is_findings)
    require_own_kind(named("save_baseline"), options.save_baseline, is_baseline)
    if options.findings is not None and options.findings == options.save_baseline:
        raise TextvecError(f"{named('findings')} and {named('save_baseline')} name the same file. Give each its own.")

    reference, old_texts = _reference(job, options)
    holdout = _holdout(job, options.holdout) if options.holdout else None
    whole = records = examine_corpus(job)
    notes, with_old = [], None
    if options.new_only and old_texts is not None:
        records = whole.take(_new_rows(whole.facts["text_hash"], old_texts))
        with_old = whole.ending_with(records.in_input)
        notes += [] if len(records) or not len(whole) else ["there are no new records"]
    elif reference and reference.is_most_of(whole.facts["text_hash"][whole.distinct]):
        notes.append(
            f"most of these records are the reference's own, and may hide bad new ones: see {spelled(new_only=True)}"
        )
    notes += [] if len(whole) else ["there are no records"]

    rules, findings = judge(Batch(records, reference, holdout, with_old), limits, ignored)
    outputs: list[tuple[str, Writer]] = (
        [(options.findings, partial(write_findings, findings))] if options.findings else []
    )
    if options.save_baseline:
        if not len(whole):
            raise TextvecError(f"{options.save_baseline}: a baseline needs records, and the corpus has none.")
        outputs.append((options.save_baseline, baseline_of(whole).write))
        rules = [replace(rule, status="warning") if rule.status == "failed" else rule for rule in rules]
        notes.append(f"accepted as it is, and saved in {options.save_baseline}")
    write_outputs(outputs)
    return CheckReport(len(whole) > 0 and all(rule.status != "failed" for rule in rules), len(records), rules, notes)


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


def _reference(job: Job, options: CheckOptions) -> tuple[Baseline | None, Array | None]:
    """Loads `--against`. Returns its baseline and, if it is a corpus and not a saved baseline, its text hashes."""
    if options.against is None:
        return None, None
    if is_baseline(source := Source(options.against)):
        if options.new_only:
            raise TextvecError(
                f"{named('new_only')} needs the old corpus itself, and {source} is a baseline, which has no texts."
            )
        return read_baseline(source, list(RULE_BY_NAME)), None
    records = examine_corpus(_reading_other(job, [source]))
    if not len(records):
        raise TextvecError(f"{source} is no baseline, and has no records that can be read. Check {named('against')}.")
    return baseline_of(records), records.facts["text_hash"]


def _holdout(job: Job, paths: tuple[str, ...]) -> Records:
    other = _reading_other(job, list(map(Source, paths)))
    records = examine_corpus(replace(other, reading=other.reading.without(_NOT_FOR_A_HOLDOUT, "")), with_marks=False)
    for file, number, cause in records.broken:
        raise TextvecError(f"{file}:{number}: broken record: {cause}. Mend it, since a leak of it could not be found.")
    if not len(records):
        raise TextvecError(f"{paths[0]}: the holdout has no records. Check {named('holdout')}.")
    return records


def _reading_other(job: Job, sources: list[Source]) -> Job:
    """Returns the job for reading a reference or a holdout, with the input's reading options as defaults.

    If its file names tell their format and the input's do not, `--input-format` and `--lines` are not passed on.
    """
    reading = job.reading.as_defaults()
    if all(source.suffix in FORMAT_BY_SUFFIX for source in sources) and not any(
        source.suffix in FORMAT_BY_SUFFIX for source in job.sources
    ):
        reading = reading.without(["input_format", "lines"], "")
    return replace(
        job, sources=sources, reading=reading, helper_files=[*job.helper_files, *(each.path for each in job.sources)]
    )


def _new_rows(text_hashes: Array, old: Array) -> Array:
    """Returns the rows that `old` does not account for: hashes [7, 7, 3] with old [7] give rows [1, 2]."""
    order, old = text_hashes.argsort(kind="stable"), np.sort(old)
    ordered = text_hashes[order]
    earlier_copies = np.arange(len(order)) - ordered.searchsorted(ordered)
    return np.sort(order[earlier_copies >= old.searchsorted(ordered, "right") - old.searchsorted(ordered)])

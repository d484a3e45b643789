"""The summaries that several commands print: of a vocabulary, a matrix, the reading and the checks."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from textvec_cli.cli.terminal import Block, Facts, Heading, Table, say, show, show_json
from textvec_cli.errors import plural, some
from textvec_cli.options.output import Report, Summary
from textvec_cli.storage.atomic import is_stream
lazy from textvec_cli.analysis.overview import MatrixOverview, Step, VocabularyOverview
lazy from textvec_cli.model.matrix import Check
lazy from textvec_cli.model.weighting import Weighting
lazy from textvec_cli.pipeline.corpus_run import ReadingSummary
lazy from textvec_cli.tasks.export import Exported
lazy from textvec_cli.tasks.vectorize import Written
lazy from textvec_cli.text.analyzer import Analyzer

CHECK_FAILED = 1

Fact = tuple[str, str]

_LEFT_OUT = {
    "duplicates": "duplicates",
    "outside_where": "outside --where",
    "outside_part": "outside --part",
    "short_tails": "short last chunks",
    "title_lines": "title lines",
    "further_headers": "further header rows",
    "repeated_headers": "repeated headers",
}
_MOST_COLUMNS = 30
_UNIT_OF_CUTOFF = {"min-df": "df >=", "max-sparsity": "df >=", "max-df": "df <="}


def summarize(blocks: Sequence[Block], output: Summary, stdout_has_data: bool = False) -> None:
    if not output.quiet:
        config = [Facts([("config", output.origin.config)])] if output.origin.config else []
        show([*blocks, *config], sys.stderr if stdout_has_data else sys.stdout)


def report(
    value: Any,
    blocks: Sequence[Block],
    output: Report,
    checks: Sequence[Check] = (),
    essentials: Sequence[Block] = (),
) -> int:
    """Prints `value` as JSON, or `blocks`, or under `--quiet` only `essentials`. Returns the exit status."""
    if output.json:
        show_json(value)
    elif output.quiet:
        show(essentials, sys.stdout)
    else:
        summarize(blocks, output)
    return status_of(checks, is_listed=not (output.json or output.quiet))


def status_of(checks: Sequence[Check], is_listed: bool) -> int:
    failed = [check for check in checks if not check.passed]
    for check in failed if not is_listed else ():
        say("failed", f"{check.name}: found {check.found}")
    return CHECK_FAILED if failed else 0


def check_blocks(checks: Sequence[Check]) -> list[Block]:
    rows = [("ok" if check.passed else "FAILED", check.name, check.found) for check in checks]
    failed = sum(not check.passed for check in checks)
    title = f"Checks: {failed} of {len(checks)} failed" if failed else "Checks"
    return [Heading(title), Table((), rows, "<<<")] if checks else []


def dimensions(shape: Iterable[int]) -> str:
    return " x ".join(f"{side:,}" for side in shape)


def listed(terms: Iterable[str], limit: int = 24) -> str:
    return some((f'"{term}"' if term != term.strip() or "," in term else term for term in terms), limit)


def vocabulary_title(overview: VocabularyOverview) -> str:
    source = f"from {plural(overview.documents, 'document')}" if overview.documents else "from a word list"
    return f"{plural(overview.terms, 'term')} {source}"


def vocabulary_blocks(overview: VocabularyOverview, facts: Sequence[Fact] = (), is_reused: bool = False) -> list[Block]:
    """Describes a vocabulary: the given facts, its settings, what each rule dropped, and some of its terms."""
    counted = [("fitted on", f"{plural(overview.documents, 'document')}, {plural(overview.tokens, 'word')}")]
    blocks: list[Block] = [
        Facts([*facts, *(counted if overview.documents else ()), ("words", _options(overview.analyzer))])
    ]
    limits = {"min-length": overview.analyzer.min_length, "max-length": overview.analyzer.max_length}
    funnel = [
        (f"--{rule} {limits.get(rule, '')}".strip(), f"{plural(words, 'word')} ({words / max(overview.tokens, 1):.1%})")
        for rule, words in overview.dropped_tokens.items()
    ]
    funnel += map(_step, overview.filters)
    analyzer = overview.analyzer
    if overview.dropped_tokens and analyzer.joins_words and analyzer.splitter.joiner and not analyzer.ngram_breaks:
        funnel.append(("note", "n-grams join words across dropped ones; --ngram-breaks stops that"))
    if funnel:
        blocks += [Heading("Dropped when the vocabulary was fitted" if is_reused else "Dropped"), Facts(funnel)]
    names = [(place, listed(terms)) for place, terms in overview.feature_names.items()]
    return [*blocks, Heading("Feature names"), Facts(names)]


def matrix_facts(overview: MatrixOverview) -> list[Fact]:
    noun, share = ("elements", "dense") if overview.weighting.is_sparse else ("ids", "of the positions")
    facts = [
        ("stored", f"{overview.stored_elements:,} {noun} ({overview.density * 100:.3g}% {share})"),
        ("values", _values(overview.weighting)),
        ("empty rows", f"{overview.empty_rows:,}"),
    ]
    if words := overview.eligible_words:
        facts.append(("unknown", f"{overview.unknown:,} of {plural(words, 'word')} ({overview.unknown_rate:.2%})"))
    if overview.labels:
        labels = [some(f"{name} ({rows:,})" for name, rows in overview.labels.items())] * any(overview.labels.values())
        facts.append(("labels", "; ".join(labels + [f"none ({overview.unlabelled:,})"] * bool(overview.unlabelled))))
    if overview.skipped_records:
        facts.append(("broken", f"{plural(overview.skipped_records, 'record')} skipped"))
    return facts


def reading_facts(reading: ReadingSummary | None) -> list[Fact]:
    def counted(kinds: dict[str, int]) -> str:
        return ", ".join(f"{kind} ({number:,})" for kind, number in kinds.items() if number)

    if reading is None:
        return []
    left_out = {name: getattr(reading.notes.left_out, kind) for kind, name in _LEFT_OUT.items()}
    facts = [
        ("records", some(reading.notes.origins)),
        ("text field", some(reading.text_fields)),
        ("label file", f"{reading.label_file}, joined on {reading.joined_on}" if reading.joined_on else ""),
        ("skipped files", counted(reading.skipped_files)),
        ("left out", counted(left_out)),
        ("groups that lost", counted(reading.notes.lost_by_groups)),
        ("hint", "many documents have HTML tags; --strip-html removes them" if reading.has_markup else ""),
    ]
    return [(name, value) for name, value in facts if value]


def without_value_facts(documents: int, field: str) -> list[Fact]:
    return [("not compared", f"{plural(documents, 'document')} with no {field}")] if documents else []


def show_written(written: Written, output: Summary) -> None:
    facts = [*written.files_beside.items(), *matrix_facts(written.matrix), *reading_facts(written.reading)]
    title = Heading(f"{'matrix' if is_stream(written.path) else written.path}: {dimensions(written.shape)}")
    is_reused = written.shape[0] != written.vocabulary.documents and written.matrix.form != "one-hot"
    summarize([title, *vocabulary_blocks(written.vocabulary, facts, is_reused)], output, is_stream(written.path))


def show_exported(exported: Exported, output: Summary) -> None:
    notes, guarded = exported.reading.notes, exported.written.apostrophes
    mended, garbled = (plural(notes.mending[outcome], "record") for outcome in ("mended", "garbled"))
    facts = [
        ("columns", some(exported.written.columns, _MOST_COLUMNS)),
        ("flagged", ", ".join(f"{rule} ({records:,})" for rule, records in sorted(notes.left_out.flagged.items()))),
        ("mended", mended if exported.was_mended else ""),
        ("not mended", f"{garbled}, for want of a sure repair" if notes.mending["garbled"] else ""),
        (
            "apostrophes",
            f"{plural(guarded, 'cell')} that a spreadsheet would run; --verbatim adds none" * bool(guarded),
        ),
        *reading_facts(exported.reading),
    ]
    facts = [(name, value) for name, value in facts if value]
    name = "" if is_stream(exported.path) else f"{exported.path}: "
    title = Heading(name + plural(exported.documents, "document"))
    summarize([title, *[Facts(facts)] * bool(facts)], output, is_stream(exported.path))


def _step(step: Step) -> Fact:
    rule = f"--{step.rule} {step.value}"
    if step.rule in _UNIT_OF_CUTOFF and step.value != str(step.cutoff):
        rule += f" ({_UNIT_OF_CUTOFF[step.rule]} {step.cutoff:,})"
    if step.rank_by not in (None, "tf"):
        rule += f" by {step.rank_by}"
    return rule, f"{plural(step.dropped, 'term')}, leaving {step.left:,}" + (
        f": {listed(step.terms, 8)}" if step.terms else ""
    )


def _options(analyzer: Analyzer) -> str:
    """The settings that are not the defaults, as flags."""
    flags = [] if analyzer.token_pattern else [f"--tokenizer {analyzer.tokenizer}"]
    usual = {
        "tokenizer": analyzer.tokenizer,
        "fold": "fold" not in analyzer.splitter.ignored_options,
        "max_length": analyzer.splitter.max_length,
        "min_length": analyzer.splitter.min_length,
    }
    defaults = {setting.name: setting.default for setting in fields(analyzer)} | usual
    for name in {**analyzer.saved(), **defaults}:
        value, flag = getattr(analyzer, name), name.replace("_", "-")
        if flag.endswith("-prefixes"):
            flag, value = flag.removesuffix("-prefixes"), tuple(f"{prefix}*" for prefix in value)
        if value == defaults[name]:
            continue
        if isinstance(value, bool):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
        elif name == "ngram_range":
            flags.append(f"--{flag} {value[0]} {value[1]}")
        elif isinstance(value, tuple):
            is_short = len(value) <= 4 and name not in ("replace", "phrases", "dictionary")
            flags.append(f"--{flag} {','.join(value) if is_short else f'({len(value):,})'}")
        else:
            flags.append(f"--{flag} {value}")
    return " ".join(flags)


def _values(weighting: Weighting) -> str:
    if weighting.sequence:
        return f"sequences of {weighting.sequence:,} as {weighting.sequence_as}, {weighting.dtype}"
    details = {
        "binary": weighting.binary,
        "sublinear tf": weighting.sublinear_tf,
        f"{weighting.idf} idf": weighting.weight == "tfidf" or weighting.times_idf,
        f"k1 {weighting.k1:g}, b {weighting.b:g}": weighting.weight == "bm25",
        "[UNK] column": weighting.oov_column,
    }
    return ", ".join([weighting.weight, *filter(details.get, details), f"norm {weighting.norm}", weighting.dtype])

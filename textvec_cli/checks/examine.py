"""Reading a corpus into `Records`, by joining what the workers found in each shard."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from textvec_cli.checks import secrets
from textvec_cli.checks.examine_shard import Examined, examine_shard
from textvec_cli.checks.facts import FACTS, Marks, Names, Parts, Records, Texts
from textvec_cli.checks.id_scope import first_with_id
from textvec_cli.checks.rules.content import ForbiddenPattern, without_rare_remarks
from textvec_cli.corpus.documents import Notes
from textvec_cli.corpus.records import MayLackAHeader
from textvec_cli.errors import some, spelled
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array, coded, joined, offsets_of
from textvec_cli.model.matrix import NO_LABEL
from textvec_cli.model.strings import Spans, unpack
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.opening import ByRecord
from textvec_cli.pipeline.stages.scan import Scan
from textvec_cli.text.analyzer import Analyzer

#: The default tokenizer, before any rule.
_EVERY_WORD = Analyzer(fold=True, min_length=1, max_length=None)
_BY_RECORD = ByRecord(goes_past_broken=True, reports_for_itself=True, takes_all_prose=True, with_parts=True)


def examine_corpus(job: Job, forbidden: Sequence[ForbiddenPattern] = (), with_marks: bool = True) -> Records:
    """Reads the job's corpus for the rules. Broken records and bad bytes are recorded, and do not stop it."""
    try:
        with open_corpus(job, _EVERY_WORD, _BY_RECORD) as run:
            scan, examined = run.scan_and_examine(partial(examine_shard, forbidden, with_marks))
            run.runner.stop_workers()
            return _gathered(scan, examined, is_id_named=bool(job.reading.id_field))
    except MayLackAHeader:
        if not job.is_one_file or job.reading.is_typed("header"):
            raise
    records = examine_corpus(job.without_a_header(), forbidden, with_marks)
    records.remarks.insert(0, f"the first row looks like a record, so it is read as with {spelled(header=False)}")
    return records


def _gathered(scan: Scan, examined: list[Ref[Examined]], is_id_named: bool) -> Records:
    words, filled = np.empty(scan.tokens, np.int32), 0
    label_code: defaultdict[str, int] = defaultdict(count().__next__)
    shards: list[Examined] = []
    files: list[str] = []
    lengths, rows_before = [], 0
    for block, of_block in zip(scan.blocks, examined, strict=True):
        ids, some_lengths, *_ = block.word_ids(scan.words.ids_by_lexicon)
        words[filled : (filled := filled + len(ids))] = ids
        lengths.append(some_lengths.copy())
        block.kept.discard()
        shard = of_block.take()
        facts = shard.facts
        facts["label"] = np.array([*map(label_code.__getitem__, shard.labels), NO_LABEL])[facts["label"]]
        marks = {rule: marks._replace(rows=marks.rows + rows_before) for rule, marks in shard.marks.items()}
        shards.append(shard._replace(file_of=shard.file_of + len(files), marks=marks))
        files += shard.files
        rows_before += len(facts)

    def marks_of(rule: str) -> Marks:
        parts = [shard.marks[rule] for shard in shards]
        kinds, evidence = ([each for part in parts for each in part[field]] for field in (1, 2))
        return Marks(joined([part.rows for part in parts]), kinds, evidence)

    file_of, numbers = joined([shard.file_of for shard in shards]), joined([shard.numbers for shard in shards])
    parts = Parts(
        Texts(words, offsets_of(joined(lengths)), unpack(scan.words.spell())),
        offsets_of(joined([shard.parts_in_row for shard in shards])),
        *_facts_of_parts(shards),
    )
    texts, df = parts.texts, scan.tally.df[: len(scan.words)]
    if any((shard.parts_in_row != 1).any() for shard in shards):  # then the scan has counted parts, not records
        texts, df = replace(texts, offsets=texts.offsets[parts.offsets]), np.zeros_like(df)
        for _, bags in texts.bags(np.arange(rows_before)):
            np.add.at(df, bags.indices, df.dtype.type(1))
    marks = {rule: marks_of(rule) for shard in shards[:1] for rule in shard.marks}
    if "placeholder" in marks:
        marks["placeholder"] = without_rare_remarks(marks["placeholder"])
    is_filled = {
        secrets.masked(name): joined(
            [each.is_filled.get(name, np.zeros(len(each.facts), bool)) for each in shards], bool
        )
        for name in dict.fromkeys(name for shard in shards for name in shard.is_filled)
    }
    others = {
        name: joined([each.other_hashes.get(name, np.zeros(len(each.facts), np.uint32)) for each in shards], np.uint32)
        for name in {name for shard in shards for name in shard.other_hashes if not is_id_named}
    }
    firsts, scope = first_with_id(joined([shard.id_hashes for shard in shards], np.uint64), others)
    remarks = list(_remarks(scan.notes, has_labels=bool(label_code)))
    if scope:
        remarks.append(f"the ids count anew for each {' and '.join(scope)}, and are compared only there")
    return Records(
        joined([shard.facts for shard in shards], FACTS),
        texts,
        df,
        list(label_code),
        marks,
        [each for shard in shards for each in shard.broken],
        Names(Spans.of_packed(b"".join(shard.ids for shard in shards)), files, file_of, numbers),
        np.arange(rows_before),
        firsts,
        parts,
        is_filled,
        list(map(secrets.masked, remarks)),
    )


def _facts_of_parts(shards: list[Examined]) -> tuple[Array, list[str]]:
    if all(shard.part_facts is None for shard in shards):
        return np.zeros(0, FACTS), []
    fields, found = list(dict.fromkeys(name for shard in shards for name in shard.fields)), []
    for shard in shards:
        facts = shard.part_facts
        if facts is None:
            facts = shard.facts.copy()
            facts["label"] = 0
        facts["label"] = coded(shard.fields or fields, fields)[facts["label"]]
        found.append(facts)
    return joined(found, FACTS), list(map(secrets.masked, fields))


def _remarks(notes: Notes, has_labels: bool) -> Iterator[str]:
    if notes.origins:
        yield f"the records are those of the {some(notes.origins)}"
    if notes.text_fields.keys() - {"text"}:
        are_numbered = all(map(str.isdigit, notes.text_fields))
        columns = ("column " if len(notes.text_fields) == 1 else "columns ") if are_numbered else ""
        yield f"the text is in {columns}{some(notes.text_fields, 20)}"
    if notes.like_labels and not has_labels:
        usage = spelled(label_field=next(iter(notes.like_labels)))
        yield f"there is no label, but {some(notes.like_labels, 4)} could be one: see {usage}"

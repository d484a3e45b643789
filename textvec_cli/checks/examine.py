"""Reading a corpus into `Records`. Workers examine each text during the scan that finds its words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import xxhash

from textvec_cli.checks import secrets
from textvec_cli.checks.facts import FACTS, Broken, Marks, Names, Records, Texts, first_of_each
from textvec_cli.checks.rules import RULES
from textvec_cli.checks.rules.base import TextRule
from textvec_cli.corpus.documents import Column, Documents
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array, coded, joined, offsets_of
from textvec_cli.model.matrix import EMPTY_TEXT, NO_LABEL
from textvec_cli.model.strings import Spans, pack, unpack
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.opening import ByRecord
from textvec_cli.pipeline.stages.scan import Scan
from textvec_cli.text.analyzer import Analyzer

#: The default tokenizer, before any rule.
_EVERY_WORD = Analyzer(fold=True, min_length=1, max_length=None)
_BLANK = re.compile(r"[\s\xad\u200b-\u200f\u2060\ufeff\u3164]*+")
_SENTENCE_ENDS = tuple(end.encode() for end in '.!?")”»。！？।')
_ELLIPSES = (b"..", "…".encode())


class _Examined(NamedTuple):
    """One shard's share of `Records`."""

    facts: Array
    labels: list[str]
    ids: bytes
    id_hashes: Array
    files: list[str]
    file_of: Array
    numbers: Array
    marks: dict[str, Marks]
    broken: list[Broken]


def read_records(job: Job, with_marks: bool = True) -> Records:
    """Reads the job's corpus for the rules. Broken records and bad bytes are recorded, and do not stop it."""
    with open_corpus(
        job,
        _EVERY_WORD,
        ByRecord(goes_past_broken=True, reports_for_itself=True, takes_all_prose=True, with_parts=True),
    ) as run:
        scan, examined = run.scan_and_examine(_examine if with_marks else _examine_without_rules)
        run.runner.stop_workers()
        return _gathered(scan, examined)


def _examine(documents: Documents) -> _Examined:
    examined = _examine_without_rules(documents)
    for rule in RULES:
        if isinstance(rule, TextRule) and rule.name not in examined.marks:
            found = [(row, *each) for row, text in enumerate(documents.texts) for each in rule.kinds_in(text)]
            examined.marks[rule.name] = _as_marks(found)
    return examined


def _examine_without_rules(documents: Documents) -> _Examined:
    """Gathers a shard's facts. It also removes secrets from `documents`, so that nothing later can quote them."""
    facts = _facts_of(documents)
    id_hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, documents.ids)), np.uint64, len(facts))
    marks = {"secret": _take_secrets_out(documents)}
    labels, facts["label"] = _names_and_codes(documents.labels)
    files, file_of = _names_and_codes(documents.columns.get(Column.FILE, []))
    numbers = np.array(documents.columns.get(Column.NUMBER, []), np.int64)
    broken = [Broken(secrets.masked(file), number, secrets.masked(cause)) for file, number, cause in documents.broken]
    for at in secrets.may_hold_secrets([file.encode(errors="replace") for file in files]):
        files[at] = secrets.masked(files[at])
    return _Examined(facts, labels, pack(documents.ids), id_hashes, files, file_of, numbers, marks, broken)


def _facts_of(documents: Documents) -> Array:
    texts = [text.rstrip(b"\r\n") for text in documents.texts]
    facts = np.zeros(len(texts), FACTS)
    facts["text_hash"] = facts["record_hash"] = documents.hashes()
    facts["characters"] = [len(text) if text.isascii() else len(text.decode()) for text in texts]
    facts["bytes"] = list(map(len, texts))
    facts["spaces"] = [text.count(b" ") for text in texts]
    endings = [text[-8:].rstrip() for text in texts]
    facts["is_finished"] = [end.endswith(_SENTENCE_ENDS) and not end.endswith(_ELLIPSES) for end in endings]
    facts["is_blank"] = facts["text_hash"] == EMPTY_TEXT
    for row in ((facts["bytes"] > facts["characters"]) & ~facts["is_finished"]).nonzero()[0].tolist():
        facts["is_blank"][row] = bool(_BLANK.fullmatch(texts[row].decode()))
    return facts


def _take_secrets_out(documents: Documents) -> Marks:
    found = []
    for row in secrets.may_hold_secrets(documents.texts):
        documents.texts[row], kinds = secrets.without_secrets(documents.texts[row])
        found += [(row, kind, f"holds {kind}") for kind in kinds]
    for field, names in (("id", documents.ids), ("label", documents.labels)):
        encoded = [(name or "").encode() for name in names]
        for row in secrets.may_hold_secrets(encoded):
            name, kinds = secrets.without_secrets(encoded[row], secrets.MASK.encode())
            names[row] = name.decode()
            found += [(row, kind, f"its {field} holds {kind}") for kind in kinds]
    return _as_marks(found)


def _as_marks(found: list[tuple[int, str, str]]) -> Marks:
    rows, kinds, evidence = zip(*found, strict=True) if found else ((), (), ())
    return Marks(np.array(rows, np.int64), list(kinds), list(evidence))


def _names_and_codes(values: Sequence[str | None]) -> tuple[list[str], Array]:
    """[b, None, a, b] gives the names [b, a] and the codes [0, NO_LABEL, 1, 0]."""
    names = [name for name in dict.fromkeys(values) if name is not None]
    return names, coded(values, names)


def _gathered(scan: Scan, examined: list[Ref[_Examined]]) -> Records:
    words, filled = np.empty(scan.tokens, np.int32), 0
    label_code: defaultdict[str, int] = defaultdict(count().__next__)
    shards: list[_Examined] = []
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
    return Records(
        joined([shard.facts for shard in shards], FACTS),
        Texts(words, offsets_of(joined(lengths)), unpack(scan.words.spell())),
        scan.tally.df[: len(scan.words)],
        list(label_code),
        {rule: marks_of(rule) for shard in shards[:1] for rule in shard.marks},
        [each for shard in shards for each in shard.broken],
        Names(Spans.of_packed(b"".join(shard.ids for shard in shards)), files, file_of, numbers),
        np.arange(rows_before),
        first_of_each(joined([shard.id_hashes for shard in shards], np.uint64)),
    )

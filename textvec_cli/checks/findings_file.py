"""Every finding as JSON Lines: `check` writes them, and `export` leaves their records out."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, BinaryIO, Self

import msgspec
import numpy as np
import xxhash

from textvec_cli.checks.checked_fields import fields_with_hashes
from textvec_cli.checks.mending import Mending, is_garbled
from textvec_cli.checks.rules import RULE_BY_NAME
from textvec_cli.checks.secrets import masked
from textvec_cli.checks.verdict import AllFindings
from textvec_cli.corpus.decoding import line_blocks
from textvec_cli.corpus.documents import Column, Documents, Notes
from textvec_cli.corpus.files.folders import File
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.originals import originals_of
from textvec_cli.corpus.records import broken_record
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.options.reading import ReadingOptions
from textvec_cli.pipeline.choosing import Step
from textvec_cli.storage.schema import dumps

_RULE_NAMES = list(RULE_BY_NAME)
_BROKEN, _MOJIBAKE = _RULE_NAMES.index("broken"), _RULE_NAMES.index("mojibake")
_REMEDY = "Run `textvec check --findings` again, from the same folder and with the same reading options."


class _Line(msgspec.Struct):
    rule: str
    place: Annotated[str, msgspec.Meta(pattern=":[0-9]{1,15}$")]
    text_hash: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{16}$")] | None = None


def write_findings(findings: AllFindings, file: BinaryIO) -> None:
    for rule, listed in findings.items():
        file.writelines(dumps({"rule": rule, **vars(finding)}) + b"\n" for finding in listed())


def is_findings(source: Source) -> bool:
    return re.match(rb'\{"rule": ?"[a-z-]+", ?"id":.*"place":', source.head()) is not None


@dataclass
class Unwanted(Step):
    """The step that leaves out the records which `check` flagged. Each array has one entry for each such record."""

    name: str  # of the findings file
    files: list[str]  # the corpus files that the findings name
    places: Array  # a hash of each record's file and line, sorted
    text_hashes: Array
    rules: Array  # the first rule that flagged each record, as an index into the list of rules
    skips_other_broken: bool
    may_be_of_other_fields: bool  # so that `check` may have had a `--text-field` that this run lacks
    mending: Mending | None  # it comes after the texts were compared, and before any record is left out

    @classmethod
    def read(cls, source: Source, warnings: tuple[str, ...], reading: ReadingOptions, mending: Mending | None) -> Self:
        """Reads a findings file, and keeps the findings of every error rule and of the rules named in `warnings`."""
        decoder, found = msgspec.json.Decoder(_Line), []
        for block in line_blocks(source, Reading()):
            for number, text in enumerate(block.split(), block.first_line):
                try:
                    line = decoder.decode(text) if text.strip() else None
                    if line and (RULE_BY_NAME[line.rule].kind == "error" or line.rule in warnings):
                        found.append(line)
                except (msgspec.DecodeError, KeyError, RecursionError) as error:
                    raise TextvecError(f"{source}:{number}: this is not a finding ({error}). {_REMEDY}") from error
        if mending:  # then `mojibake` is a record's first rule only if it has no other
            found.sort(key=lambda line: line.rule == "mojibake")
        files, _, numbers = zip(*(line.place.rpartition(":") for line in found), strict=True) if found else ((), (), ())
        places, firsts = np.unique(_place_hashes(list(files), list(map(int, numbers))), return_index=True)
        text_hashes = np.array([int(found[at].text_hash or "0", 16) for at in firsts], np.uint64)
        rules = np.array([_RULE_NAMES.index(found[at].rule) for at in firsts], np.int64)
        names, skips = list(dict.fromkeys(files)), reading.on_error == "skip"
        return cls(str(source), names, places, text_hashes, rules, skips, not reading.text_field, mending)

    def require_files_among(self, files: Iterable[File]) -> None:
        """Refuses findings in files that the corpus lacks. Call it first: output to a pipe cannot be taken back."""
        unmet = {_file_hash(name): name for name in self.files}
        for file in files:
            if not unmet:
                return
            unmet.pop(_file_hash(file.source().place), None)
        for name in unmet.values():
            raise TextvecError(f"{self.name} has findings in {name}, which is not in the corpus. {_REMEDY}")

    def change(self, documents: Documents) -> Documents:
        files, numbers = documents.columns.get(Column.FILE, []), documents.columns.get(Column.NUMBER, [])
        rows, entries = self._find(files, numbers)
        checked_fields = self._fields_that_were_checked(documents, rows, entries)
        if self.mending:
            mended, originals = set(self.mending.mend(documents)), originals_of(documents)
            is_flagged = [
                rule != _MOJIBAKE
                or row not in mended
                or is_garbled(documents.texts[row], originals[row], checked_fields)
                for row, rule in zip(rows.tolist(), self.rules[entries].tolist(), strict=True)
            ]
            documents.notes.mending["no longer flagged"] += is_flagged.count(False)
            rows, entries = rows[is_flagged], entries[is_flagged]
        broken_rows, broken_entries = self._find(
            [each[0] for each in documents.broken], [each[1] for each in documents.broken]
        )
        listed = set(broken_rows[self.rules[broken_entries] == _BROKEN].tolist())
        for row, (file, number, cause) in enumerate(documents.broken):
            if row not in listed and not self.skips_other_broken:
                raise broken_record(file, number, cause, f"It is not in {self.name}. {_REMEDY}")
        documents.notes.broken -= len(listed)
        documents.notes.left_out.flagged.update(
            [*(_RULE_NAMES[rule] for rule in self.rules[entries]), *["broken"] * len(listed)]
        )
        is_kept = np.ones(len(documents.texts), bool)
        is_kept[rows] = False
        return documents.kept(is_kept.tolist())

    def _fields_that_were_checked(self, documents: Documents, rows: Array, entries: Array) -> tuple[str, ...]:
        """Returns nothing if `check` read the same text as this run. Raises an error if a record has changed."""
        hashes, was_broken = self.text_hashes[entries], self.rules[entries] == _BROKEN
        changed = rows[(hashes != documents.hashes()[rows]) | was_broken].tolist()
        if not changed:
            return ()
        if (
            self.may_be_of_other_fields
            and not was_broken.any()
            and (found := fields_with_hashes(documents, rows, hashes))
        ):
            return found
        raise TextvecError(f"{documents.place(changed[0])}: the text is not the one in {self.name}. {_REMEDY}")

    def why_none_are_left(self, notes: Notes) -> str | None:
        return ": the findings flag every record." if notes.left_out.flagged else None

    def require_success(self, notes: Notes) -> None:
        if (met := notes.left_out.flagged.total() + notes.mending["no longer flagged"]) < len(self.places):
            raise TextvecError(
                f"{len(self.places) - met:,} of the records in {self.name} are not in the corpus. {_REMEDY}"
            )

    def _find(self, files: list[str], numbers: list[int]) -> tuple[Array, Array]:
        """Returns the indices of the given records that were flagged, and the index of each in `self.places`."""
        places = _place_hashes(files, numbers)
        entries = self.places.searchsorted(places)
        rows = (self.places.searchsorted(places, "right") > entries).nonzero()[0]
        return rows, entries[rows]


def _file_hash(file: str) -> int:
    """Hashes a file's absolute path, so that `a.jsonl` and `./a.jsonl` are the same file."""
    return xxhash.xxh3_64_intdigest(masked(os.path.abspath(file)).encode())


def _place_hashes(files: list[str], numbers: list[int]) -> Array:
    hash_of = {file: _file_hash(file) for file in set(files)}
    hashes: Array = np.fromiter(map(hash_of.__getitem__, files), np.uint64, len(files)) + np.array(numbers, np.uint64)
    return hashes

"""The order of the steps between reading documents and counting rows, and the two small steps that come first."""

import re
from dataclasses import dataclass

from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.decoding import BAD_BYTES_MARK, MARK_BAD_BYTES, UNDECODABLE
from textvec_cli.corpus.documents import Column, Documents, Notes
from textvec_cli.corpus.records import cells_as_labels
from textvec_cli.errors import TextvecError, named, plural, spelled
from textvec_cli.pipeline.choosing import Step
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.unicode import folded
lazy from textvec_cli.corpus.label_files import LabelFile
lazy from textvec_cli.pipeline.choosing.across_shards import ChooseByHash, JoinLabels
lazy from textvec_cli.pipeline.choosing.chunks import Chunking, CutIntoChunks
lazy from textvec_cli.pipeline.choosing.groups import GroupBy
lazy from textvec_cli.pipeline.choosing.where import Where, conditions_of


def steps_for(
    corpus: Corpus, labels: LabelFile | None, screen: Step | None, cut_later_by: Analyzer | None
) -> list[Step]:
    """Returns the steps that the reading options ask for. Most runs have none, so each is imported only if it is used.

    `screen` is a step of the command's own. A command that cuts the chunks itself, while it finds their words, gives
    its analyzer as `cut_later_by`.
    """
    reading = corpus.reading
    steps: list[Step] = [SkipBadBytes()] if reading.decode_error == MARK_BAD_BYTES else []
    if labels:
        steps.append(JoinLabels(labels))
    if pattern := reading.compiled_id_pattern:
        steps.append(FieldsOfIds(pattern, reading.label_name, corpus.files[0].name))
    if screen:
        steps.append(screen)
    if reading.where:
        steps.append(Where(conditions_of(reading)))
    if reading.dedupe or reading.part:
        steps.append(ChooseByHash(reading.dedupe, reading.part))
    if reading.grouping:
        steps.append(GroupBy(reading, reading.grouping))
    if reading.chunk is not None:
        steps.append(CutIntoChunks(Chunking(reading.chunk, reading.drop_tail), cut_later_by))
    return steps


class SkipBadBytes(Step):
    """Lists the records that hold undecodable bytes as broken. The decoder has left a mark in place of those bytes."""

    def change(self, documents: Documents) -> Documents:
        mark = BAD_BYTES_MARK.encode()
        is_sound = [text.isascii() or mark not in text for text in documents.texts]
        if BAD_BYTES_MARK in "".join([*documents.ids, *filter(None, documents.labels)]):
            names = (name + (label or "") for name, label in zip(documents.ids, documents.labels, strict=True))
            is_sound = [sound and BAD_BYTES_MARK not in name for sound, name in zip(is_sound, names, strict=True)]
        if all(is_sound):
            return documents
        places = zip(documents.columns[Column.FILE], documents.columns[Column.NUMBER], is_sound, strict=True)
        unsound = [(file, number, UNDECODABLE) for file, number, sound in places if not sound]
        documents.broken = sorted(documents.broken + unsound)
        documents.notes.broken += len(unsound)
        documents.notes.first_broken += [f"{file}:{number}: {cause}" for file, number, cause in unsound]
        return documents.kept(is_sound)


@dataclass
class FieldsOfIds(Step):
    """`--id-pattern`: gives each document the fields that the pattern's named groups find in its id."""

    pattern: re.Pattern[str]
    label_field: str
    first_file: str

    @property
    def fields(self) -> list[str]:
        return list(self.pattern.groupindex)

    def change(self, documents: Documents) -> Documents:
        matches = list(map(self.pattern.search, documents.ids))
        documents.notes.ids_without_pattern += (unmatched := matches.count(None))
        documents.notes.ids_with_pattern += len(matches) - unmatched
        for name in self.fields:
            values = cells_as_labels([(match and match[name]) or "" for match in matches])
            documents.add_field(name, values)
            if folded(name) == folded(self.label_field):
                documents.labels = values
        return documents

    def require_success(self, notes: Notes) -> None:
        if notes.ids_without_pattern and not notes.ids_with_pattern:
            raise TextvecError(
                f"{spelled(id_pattern=self.pattern.pattern)} matches no id. The first file is {self.first_file}."
            )

    def warning(self, notes: Notes) -> str | None:
        if not (unmatched := notes.ids_without_pattern):
            return None
        return f"{named('id_pattern')} does not match {plural(unmatched, 'id')}, whose fields are missing."

"""Reading past bytes that cannot be decoded, so that only the records that hold them count as broken."""

from textvec_cli.corpus.decoding import BAD_BYTES_MARK, UNDECODABLE
from textvec_cli.corpus.documents import Column, Documents


def without_bad_bytes(documents: Documents) -> Documents:
    """The documents with the mark are listed as broken instead."""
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

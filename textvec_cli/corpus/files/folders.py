"""Which files of a folder or a zip archive are its documents."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from glob import escape
from operator import itemgetter
from typing import NamedTuple

from textvec_cli.corpus.files.archives import Member
from textvec_cli.corpus.files.listing import every_name, list_entries, matching
from textvec_cli.corpus.files.sources import Source, cannot_read, is_among, split_suffixes
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, named, plural, some, spelled
from textvec_cli.options.reading import FORMAT_BY_SUFFIX

_DOCUMENTS = "pdf doc docx docm odt rtf ppt pptx odp epub mobi pages"
_NOT_TEXT = """
    png jpg jpeg gif bmp tif tiff webp ico heic psd mp3 wav flac ogg m4a mp4 mov avi mkv webm
    zip tar tgz 7z rar jar whl exe dll so dylib o bin class pyc
    mat rds rdata sav dta pkl pickle joblib npy h5 hdf5 pt onnx safetensors db sqlite ttf otf woff woff2
"""
DOCUMENTS = frozenset(f".{suffix}" for suffix in _DOCUMENTS.split())
NOT_TEXT = DOCUMENTS | {f".{suffix}" for suffix in _NOT_TEXT.split()}
#: These often lie beside a corpus as its metadata or its cache, so they are read only where they are all there is.
_READ_IF_ALONE = ("excel", "arrow")
OWN_OUTPUT_ENDINGS = (".npz", ".mtx", ".svmlight", ".rows.csv")

#: These are skipped unless a `--glob` pattern has the same ending, since they can be read as text.
DRAWING_ENDINGS = (".svg", ".eps")
BACKUP_ENDINGS = ("~", ".bak", ".backup", ".orig", ".rej", ".swp", ".tmp")

README_OR_LICENSE = r"(?i)(readme|licen[sc]e)(\.\w+)?"
#: What tools write beside a data set.
BOOKKEEPING = r"""(?x)
    (?i: (md5|sha\d*|b2|check)sums? (\.\w+)? | .*\.(cff|dvc|md5|sha\d+|crc|sig) | dvc\.(yaml|lock) )
    | (dataset_infos?|dataset_dict|dataset-metadata|datapackage|croissant)\.json
    | _(common_)?metadata | _(started|committed)_\d+
    | cache-[0-9a-f]{16}(_\d+_of_\d+)?\.arrow
    """
#: Notes that people write beside a data set. Ordinary words, such as NEWS, match only in capitals.
NOTES = r"""(?x)
    (?i: readme | licen[sc]e | changelog | datasheet | data_?card ) ([-_.].*)?
    | (CHANGES|HISTORY|NEWS|NOTICE|COPYING|COPYRIGHT|AUTHORS|CONTRIBUT\w+|CITATION|MANIFEST|VERSION|TERMS) (\.\w+)?
    """
#: A table that describes the texts beside it.
ABOUT_THE_TEXTS = r"(?i)((.*[-_.])?meta(data)?|labels?|manifest|index|info)\.\w+"

_VOCABULARY = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*("format"\s*:\s*"textvec-vocabulary"|"analyzer"\s*:\s*\{)')
_HUGGING_FACE_STATE = re.compile(rb'\s*\{\s*"_data_files"')


def starts_as_vocabulary(head: bytes) -> bool:
    return _VOCABULARY.match(head) is not None


_MOST_PATTERNS_IN_A_HINT = 3


class File(NamedTuple):
    name: str  # the relative path, as text
    path: str
    format: str
    is_compressed: bool
    may_be_link: bool = True
    member: Member | None = None

    @property
    def own_name(self) -> str:
        return self.name.rpartition("/")[2]

    def size(self) -> int:
        try:
            return self.member.size if self.member else os.stat(self.path).st_size
        except OSError as error:
            raise cannot_read(self.path, error) from error

    def source(self) -> Source:
        return Source(self.path, self.name, self.member)


def list_folder(folder: Source, reading: Reading, helper_files: Sequence[str], skipped: Counter[str]) -> list[File]:
    """Returns the files to read, in code-point order, and counts the others in `skipped`, by reason."""
    texts: list[File] = []
    records: list[File] = []
    unasked: list[File] = []  # workbooks and Arrow files that no option names
    for name, path, is_link, member in list_entries(folder, reading, skipped):
        # Nearly every name ends in .txt, and a folder may have a million.
        suffix, compression = (".txt", "") if name.endswith(".txt") else split_suffixes(name.rpartition("/")[2])[1:]
        known = FORMAT_BY_SUFFIX.get(suffix)
        file = File(name, path, reading.input_format or known or "text", bool(compression), is_link, member)
        if reading.glob and not matching(name, reading.glob):
            skipped[f"outside {named('glob')}"] += 1
        elif "/" not in name and re.fullmatch(README_OR_LICENSE, name):
            skipped["README or LICENSE"] += 1
        elif suffix != ".txt" and (kind := _kind_to_skip(file, suffix, reading.glob)):
            skipped[kind] += 1
        elif known in _READ_IF_ALONE and not _is_asked_for(file, known, reading):
            unasked.append(file)
        else:
            (records if known else texts).append(file)

    def without(unwanted: list[File], kind: str) -> None:
        if 0 < len(unwanted) < len(texts) + len(records):
            names = {file.name for file in unwanted}
            for files in (texts, records):
                files[:] = [file for file in files if file.name not in names]
            skipped[kind] += len(names)

    if unasked:
        helpers = [file for path in helper_files for file in files_at(path, texts + records)]
        if reading.input_format is None and all(file in helpers or _is_side_file(file) for file in texts + records):
            records += unasked
        else:
            skipped[f"workbooks or Arrow files that no {named('glob')} names"] += len(unasked)
    without([file for path in helper_files for file in files_at(path, texts + records)], "named by an option")
    without(_side_files(texts, records, reading), "about the data")
    if texts and records and reading.input_format in (None, "lines", "fasttext"):
        _require_texts_to_be_the_corpus(folder, texts, records)
        without(records, "record files beside text files")
    return sorted(texts + records, key=itemgetter(0))


def _is_asked_for(file: File, file_format: str, reading: Reading) -> bool:
    ending = _ending(file).lower()
    is_globbed = any(pattern.lower().endswith((ending, ".xls*")) for pattern in matching(file.name, reading.glob))
    return is_globbed or reading.input_format == file_format


def files_at(path: str, files: Sequence[File]) -> list[File]:
    """Returns those of `files` that are the same file as `path`, even through a link."""
    name = os.path.basename(os.path.realpath(path)).lower()
    suspects = (file for file in files if file.may_be_link or file.path.lower().endswith(name))
    return [file for file in suspects if is_among(path, [file.path])]


def matches_something(pattern: str, folders: Sequence[Source], reading: Reading) -> bool:
    return any(matching(name, [pattern]) for folder in folders for name in every_name(folder, reading))


def _kind_to_skip(file: File, suffix: str, glob: tuple[str, ...]) -> str | None:
    if suffix in NOT_TEXT:
        return "not plain text"
    if file.own_name.startswith("~$") and FORMAT_BY_SUFFIX.get(suffix) == "excel":  # Excel's lock on an open workbook
        return "backups"
    if file.own_name == "state.json" and _starts_as(file, _HUGGING_FACE_STATE):
        return "about the data"
    if file.name.lower().endswith(OWN_OUTPUT_ENDINGS) or (suffix == ".json" and _starts_as(file, _VOCABULARY)):
        return "textvec output"
    for kind, endings in (("not plain text", DRAWING_ENDINGS), ("backups", BACKUP_ENDINGS)):
        if file.name.lower().endswith(endings) and not any(pattern.lower().endswith(endings) for pattern in glob):
            return kind
    return None


def _starts_as(file: File, start: re.Pattern[bytes]) -> bool:
    try:
        return start.match(file.source().head()[:256]) is not None
    except TextvecError:
        return False  # it fails when it is read, if it is read


def _is_side_file(file: File) -> bool:
    return _side_file_name().fullmatch(file.own_name) is not None


@cache
def _side_file_name() -> re.Pattern[str]:
    return re.compile(f"(?x) {BOOKKEEPING.removeprefix('(?x)')} | {NOTES.removeprefix('(?x)')}")


def _side_files(texts: list[File], records: list[File], reading: Reading) -> list[File]:
    """Returns the files that describe the data and are not part of it, such as changelogs and checksums.

    A note such as `changelog.txt` counts as a document if other documents have the same suffix.
    """
    has_only_records = reading.input_format not in (None, "text") or (records and all(map(_is_side_file, texts)))
    files = texts + records if has_only_records else [file for file in texts + records if "/" not in file.name]
    found = list(filter(_is_side_file, files))
    usual = {_ending(file) for file in files if not _is_side_file(file)} if found else set()
    return [file for file in found if _ending(file) not in usual or re.fullmatch(BOOKKEEPING, file.own_name)]


def _ending(file: File) -> str:
    """Returns the format and compression suffixes as they are spelled: `a.JSONL.gz` gives `.JSONL.gz`."""
    return file.own_name[len(split_suffixes(file.own_name)[0]) :]


def _require_texts_to_be_the_corpus(folder: Source, texts: list[File], records: list[File]) -> None:
    """Raises an error unless, in a folder of text files and record files, the texts are clearly the corpus.

    They are the corpus if they outnumber the record files and have at least as many bytes. Tables that only describe
    the texts, such as `metadata.csv`, do not count against several texts of one kind.
    """
    rivals = [file for file in records if not re.fullmatch(ABOUT_THE_TEXTS, file.own_name)]
    if not rivals and len(set(map(_ending, texts))) < len(texts):  # some texts are of one kind
        return
    bytes_to_beat = sum(file.size() for file in rivals or records)
    for file in texts if len(texts) > len(rivals) else ():
        if (bytes_to_beat := bytes_to_beat - file.size()) <= 0:
            return
    raise TextvecError(
        f"{folder}: the corpus could be its {plural(len(records), 'record file')} ({_examples(records)}) or its "
        f"{plural(len(texts), 'text file')} ({_examples(texts)}). For the records, use {_flags_for(records, texts)}. "
        f"For the texts, use {_flags_for(texts, records)}."
    )


def _examples(files: list[File]) -> str:
    return some(sorted(file.name for file in files), 2)


def _flags_for(wanted: list[File], others: list[File]) -> str:
    """The options that read just the wanted files."""
    wanted_endings = sorted(set(map(_ending, wanted)))
    if all(wanted_endings) and len(wanted_endings) <= _MOST_PATTERNS_IN_A_HINT:
        return spelled(glob=[f"*{escape(ending)}" for ending in wanted_endings])
    return spelled(exclude=[f"*{escape(ending)}" for ending in sorted(set(map(_ending, others))) if ending])

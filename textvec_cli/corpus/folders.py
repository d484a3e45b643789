"""Which files of a folder are its documents."""

import os
import re
from collections import Counter
from fnmatch import fnmatchcase
from operator import itemgetter
from typing import NamedTuple

from textvec_cli.corpus.formats import FORMAT_BY_SUFFIX
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.sources import cannot_read, readable_name, split_suffixes
from textvec_cli.errors import TextvecError, warn
from textvec_cli.text.unicode import compose

NOT_TEXT = frozenset(
    f".{suffix}"
    for suffix in [
        "pdf",
        "doc",
        "docx",
        "odt",
        "rtf",
        "xls",
        "xlsx",
        "ods",
        "ppt",
        "pptx",
        "odp",
        "epub",
        "mobi",
        "pages",
        "png",
        "jpg",
        "jpeg",
        "gif",
        "bmp",
        "tif",
        "tiff",
        "webp",
        "ico",
        "heic",
        "psd",
        "mp3",
        "wav",
        "flac",
        "ogg",
        "m4a",
        "mp4",
        "mov",
        "avi",
        "mkv",
        "webm",
        "zip",
        "tar",
        "tgz",
        "7z",
        "rar",
        "jar",
        "whl",
        "exe",
        "dll",
        "so",
        "dylib",
        "o",
        "bin",
        "class",
        "pyc",
        "pkl",
        "pickle",
        "joblib",
        "npy",
        "h5",
        "hdf5",
        "pt",
        "onnx",
        "safetensors",
        "arrow",
        "feather",
        "db",
        "sqlite",
        "ttf",
        "otf",
        "woff",
        "woff2",
    ]
)
_OWN_OUTPUT_SUFFIXES = (".npz", ".mtx", ".svmlight")
_SYSTEM_FILES = ("__MACOSX", "desktop.ini", "_SUCCESS")
_ABOUT_THE_FOLDER = re.compile(r"(?i)(readme|licen[sc]e)(\.\w+)?")
_VOCABULARY = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*("format"\s*:\s*"textvec-vocabulary"|"analyzer"\s*:\s*\{)')


class File(NamedTuple):
    name: str  # the relative path, as text
    path: str
    format: str
    is_compressed: bool
    may_be_link: bool = True


def starts_as_vocabulary(head: bytes) -> bool:
    return _VOCABULARY.match(head) is not None


def list_folder(folder: str, reading: Reading, skipped: Counter[str]) -> list[File]:
    """The files to read, in code-point order. `skipped` gets the number of the others, by kind."""
    texts: list[File] = []
    records: list[File] = []
    for name, path, is_link in _walk(folder, "", reading, skipped, ()):
        # Nearly every name ends in .txt, and a folder may have a million.
        suffix, compression = (".txt", "") if name.endswith(".txt") else split_suffixes(name.rpartition("/")[2])[1:]
        if reading.glob and not _matching(name, reading.glob):
            skipped["outside --glob"] += 1
        elif "/" not in name and _ABOUT_THE_FOLDER.fullmatch(name):
            skipped["README or LICENSE"] += 1
        elif suffix in NOT_TEXT:
            skipped["not plain text"] += 1
        elif suffix in _OWN_OUTPUT_SUFFIXES or (suffix == ".json" and _is_vocabulary(path)):
            skipped["textvec output"] += 1
        else:
            known = FORMAT_BY_SUFFIX.get(suffix)
            file = File(name, path, reading.input_format or known or "text", bool(compression), is_link)
            (records if known else texts).append(file)
    if texts and records and reading.input_format in (None, "lines"):
        skipped["record files beside text files"] += len(records)
        if len(records) >= len(texts):
            suffix = records[0].name.rpartition(".")[2]
            warn(f"{folder}: record files beside text files are skipped. To read them: --glob '*.{suffix}'")
        records = []
    return sorted(texts + records, key=itemgetter(0))


def _walk(
    folder: str, prefix: str, reading: Reading, skipped: Counter[str], ancestors: tuple[tuple[int, int], ...]
) -> list[tuple[str, str, bool]]:
    """Each file's name and path, and whether it is a link."""
    files = []
    try:
        status = os.stat(folder)
        identity = (status.st_dev, status.st_ino)
        if identity in ancestors:
            raise TextvecError(f"{folder}: this link leads back to a folder above it. Remove it, or use --exclude.")
        for entry in list(os.scandir(folder)):
            own_name, is_link = readable_name(entry.name), entry.is_symlink()
            name = prefix + own_name
            if own_name[0] == "." or own_name in _SYSTEM_FILES:
                skipped["hidden"] += 1
            elif reading.exclude and (patterns := _matching(name, reading.exclude)):
                skipped.update(f"--exclude {pattern}" for pattern in patterns)
            elif (is_link and not os.path.exists(entry.path)) or entry.is_file():
                files.append((name, entry.path, is_link))  # a dead link fails when it is read, if it is read
            elif entry.is_dir():
                files += _walk(entry.path, f"{name}/", reading, skipped, (*ancestors, identity))
            else:
                skipped["not plain text"] += 1
    except OSError as error:
        raise cannot_read(error.filename or folder, error) from error
    return files


def _matching(name: str, patterns: tuple[str, ...]) -> list[str]:
    """A pattern may match the relative path or its last part. `**/` also stands for no folder."""

    def matches(pattern: str) -> bool:
        own_name = name.rpartition("/")[2]
        return (
            fnmatchcase(name, pattern)
            or fnmatchcase(name, pattern.replace("**/", ""))
            or fnmatchcase(own_name, pattern)
        )

    return [pattern for pattern in patterns if matches(compose(pattern).removeprefix("./").rstrip("/"))]


def _is_vocabulary(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return starts_as_vocabulary(file.read(256))
    except OSError:
        return False

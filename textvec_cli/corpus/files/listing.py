"""The files in a folder or a zip archive, and what `--glob` and `--exclude` match among them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from textvec_cli.corpus.files.archives import Archive, Member
from textvec_cli.corpus.files.sources import Source, cannot_read, readable_name
from textvec_cli.errors import TextvecError, named
from textvec_cli.options.reading import SourceOptions
from textvec_cli.text.unicode import compose

#: A file's relative path as text, its path in messages or on disk, whether it is a link, and its place in an archive.
Entry = tuple[str, str, bool, Member | None]

_SYSTEM_FILES = ("__MACOSX", "desktop.ini", "_SUCCESS")


def list_entries(source: Source, reading: SourceOptions, skipped: Counter[str]) -> list[Entry]:
    """Returns the files of a folder or an archive, and counts what is left out in `skipped`, by reason."""
    exclude = reading.exclude
    if source.is_folder:
        return _walk(source.path, "", exclude, skipped, ())
    entries: list[Entry] = []
    left_out: dict[str, list[str]] = {}
    for name, member in _members(source, reading.encoding).items():
        for part in with_folders_above(name):
            if causes := _why_left_out(part, exclude):
                left_out[part] = causes
                break
        else:
            entries.append((name, f"{source}/{name}", False, member))
    skipped.update(cause for causes in left_out.values() for cause in causes)
    return entries


def every_name(source: Source, reading: SourceOptions) -> Iterator[str]:
    """The relative path of each file and folder, hidden and excluded ones too.

    A link that is left out is not followed, since it may lead in a circle.
    """
    if not source.is_folder:
        yield from (part for name in _members(source, reading.encoding) for part in with_folders_above(name))
    for folder, folders, files in os.walk(source.path, followlinks=True):
        for own_name in (*folders, *files):
            path = os.path.join(folder, own_name)
            yield (name := readable_name(os.path.relpath(path, source.path)).replace(os.sep, "/"))
            is_link_to_folder = os.path.islink(path) and own_name in folders
            if is_link_to_folder and any(_why_left_out(part, reading.exclude) for part in with_folders_above(name)):
                folders.remove(own_name)


def excluded_by(pattern: str) -> str:
    """The reason under which the files that this pattern leaves out are counted."""
    return f"{named('exclude')} {pattern}"


def _why_left_out(name: str, exclude: tuple[str, ...]) -> list[str]:
    own_name = name.rpartition("/")[2]
    if own_name.startswith(".") or own_name in _SYSTEM_FILES:
        return ["hidden"]
    return list(map(excluded_by, matching(name, exclude))) if exclude else []


def _members(source: Source, encoding: str) -> dict[str, Member]:
    """Returns an archive's files by path. If they all lie in one top folder, its name is left out of the paths."""
    members = Archive(str(source), os.path.abspath(source.path), source.version).members(encoding)
    tops = {name.partition("/")[:2] for name in members}
    visible = [(top, slash) for top, slash in tops if not _why_left_out(top, ())]
    prefix = "".join(visible[0]) if len(visible) == 1 and visible[0][1] else ""
    return {name.removeprefix(prefix): member for name, member in members.items()}


def _walk(
    folder: str, prefix: str, exclude: tuple[str, ...], skipped: Counter[str], ancestors: tuple[tuple[int, int], ...]
) -> list[Entry]:
    files: list[Entry] = []
    try:
        status = os.stat(folder)
        identity = (status.st_dev, status.st_ino)
        if identity in ancestors:
            raise TextvecError(
                f"{folder}: this link leads back to a folder above it. Remove it, or use {named('exclude')}."
            )
        for entry in list(os.scandir(folder)):
            own_name, is_link = readable_name(entry.name), entry.is_symlink()
            name = prefix + own_name
            if causes := _why_left_out(name, exclude):
                skipped.update(causes)
            elif (is_link and not os.path.exists(entry.path)) or entry.is_file():
                files.append((name, entry.path, is_link, None))  # a dead link fails when it is read, if it is read
            elif entry.is_dir():
                files += _walk(entry.path, f"{name}/", exclude, skipped, (*ancestors, identity))
            else:
                skipped["not plain text"] += 1
    except OSError as error:
        raise cannot_read(error.filename or folder, error) from error
    return files


def matching(name: str, patterns: Iterable[str]) -> list[str]:
    """The patterns that match this relative path or its last part. `**/` also stands for no folder."""

    def matches(pattern: str) -> bool:
        own_name = name.rpartition("/")[2]
        return (
            fnmatchcase(name, pattern)
            or fnmatchcase(name, pattern.replace("**/", ""))
            or fnmatchcase(own_name, pattern)
        )

    return [pattern for pattern in patterns if matches(compose(pattern).removeprefix("./").rstrip("/"))]


def with_folders_above(name: str) -> list[str]:
    """`a/b/c.txt` gives `a`, `a/b` and `a/b/c.txt`."""
    parts = name.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]

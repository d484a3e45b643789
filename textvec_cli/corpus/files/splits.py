"""Detecting a folder that holds several splits, such as train and test, so that they are not pooled by accident."""

import re
from collections import defaultdict
from collections.abc import Sequence
from glob import escape
from itertools import chain

from textvec_cli.corpus.files.folders import File
from textvec_cli.corpus.files.listing import with_folders_above
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError, some, spelled

_SPLIT_WORD = "(train|test|dev|val|unsup|eval|holdout)(?:ing|id|idation|ervised)?"
_SPLIT = rf"(?i)(?:.*[-_.= ])?{_SPLIT_WORD}(?:[-_ ]?(?:set|data|\d+))?"
_SPLIT_IN_A_FILE_NAME = rf"(?i)(?<![a-z]){_SPLIT_WORD}(?![a-z])"
_SAVED_BY_DATASETS = r"data-\d{5}-of-\d{5}\.arrow"
_HUGGING_FACE_SHARD = r"(.+)-(?=\d{5}-of-\d{5})"


def split_named_by(name: str) -> str | None:
    """`Training`, `news-train` and `split=train` all give `train`."""
    match = re.fullmatch(_SPLIT, name)
    return match[1].lower() if match else None


def refuse_pooled_splits(folder: Source, files: Sequence[File]) -> None:
    for parent, neighbours in sorted(_by_parent(files).items()):
        splits = {split: start for start, split in sorted(neighbours.items(), reverse=True) if split}
        # A `test` and a `dev` folder among many others are more likely to be source code.
        if len(splits) > 1 and ("train" in splits or all(neighbours.values())):
            start = parent + splits.get("train", min(splits.values()))
            raise TextvecError(
                f"{folder} holds several splits ({some(sorted(splits))}), which would be pooled. "
                f"For one of them, use {_flags_for(start, files)}. To pool them, use {spelled(glob='*')}."
            )
    tops = {file.name.partition("/")[0] for file in files}
    if len(tops) == 1 and split_named_by(top := tops.pop()) and _has_label_folders(f"{top}/", files):
        raise TextvecError(
            f"{folder}: every document would get the label {top}. "
            f"For the folders below it, use {spelled(label_from='folder:2')}."
        )


def _by_parent(files: Sequence[File]) -> dict[str, dict[str, str | None]]:
    """Maps each folder to its subfolders and record files, each with the split that it names, or None.

    A file's name is cut after its split, so `data/train-1.jsonl` gives {"data/": {"train": "train"}}, beside the entry
    for `data/` itself.
    """
    found: dict[str, dict[str, str | None]] = defaultdict(dict)
    folders = {file.name.rpartition("/")[0] for file in files} - {""}
    for folder in set(chain.from_iterable(map(with_folders_above, folders))):
        parent, slash, name = folder.rpartition("/")
        found[parent + slash][f"{name}/"] = split_named_by(name)
    for file in files:
        if file.format != "text":
            parent, slash, name = file.name.rpartition("/")
            if re.fullmatch(_SAVED_BY_DATASETS, name) and parent:  # the folder's name is the split's, whatever it is
                above, last_slash, folder = parent.rpartition("/")
                found[above + last_slash][f"{folder}/"] = split_named_by(folder) or folder
            elif shard := re.match(_HUGGING_FACE_SHARD, name):
                found[parent + slash][shard[0]] = shard[1]
            elif word := re.search(_SPLIT_IN_A_FILE_NAME, name):
                found[parent + slash][name[: word.end()]] = word[1].lower()
            else:
                found[parent + slash][name] = None
    return found


def _has_label_folders(start: str, files: Sequence[File]) -> bool:
    """Whether the folder `start` has text files in subfolders. Record files have their own labels, so do not count."""
    below = [
        file.name[len(start) :] for file in files if file.name.startswith(start) and file.format in ("text", "lines")
    ]
    return start.endswith("/") and any("/" in name for name in below)


def _flags_for(start: str, files: Sequence[File]) -> str:
    labels = {"label_from": f"folder:{start.count('/') + 1}"} if _has_label_folders(start, files) else {}
    return spelled(glob=f"{escape(start)}*", **labels)

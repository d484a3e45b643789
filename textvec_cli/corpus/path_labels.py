"""What a document's path says of it: its label, and the fields of `key=value` folders as Spark and Hive write them."""

lazy from urllib.parse import unquote

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.files.sources import split_suffixes
from textvec_cli.corpus.records import cells_as_labels
from textvec_cli.corpus.settings import Reading
from textvec_cli.text.unicode import folded

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def folder_fields(folder: str) -> dict[str, str | None]:
    """`year=2020/label=so%20so` gives year 2020 and label `so so`."""
    return {key: value for key, value in map(_key_and_value, folder.split("/")) if key}


def add_folder_fields(documents: Documents, paths: list[str], reading: Reading) -> None:
    """Gives the documents those named fields that the folders of their paths hold."""
    if not reading.named_fields:
        return
    fields_of = {
        path: {folded(key): value for key, value in folder_fields(path.rpartition("/")[0]).items()}
        for path in set(paths)
        if "=" in path
    }
    for name in reading.named_fields:
        if any(name in fields for fields in fields_of.values()):
            documents.add_field(name, [fields_of.get(path, {}).get(name) for path in paths])


def labels_from_paths(names: list[str], reading: Reading) -> list[str | None]:
    if reading.label_from == "filename":
        return [split_suffixes(name.rpartition("/")[2])[0].strip() for name in names]
    folders = [name.rpartition("/")[0] for name in names]
    distinct = set(folders)
    # Beside `physics/`, the folder `E=mc2/` is a label too.
    has_plain_folders = any(folder and "=" not in folder.partition("/")[0] for folder in distinct)
    label_of = {folder: _label_of_folder(folder, reading, has_plain_folders) for folder in distinct}
    return list(map(label_of.__getitem__, folders))


def _label_of_folder(folder: str, reading: Reading, has_plain_folders: bool) -> str | None:
    parts = list(map(_key_and_value, folder.split("/")))
    if reading.label_from:
        depth = int(reading.label_from.partition(":")[2] or 1)
        return parts[depth - 1][1] if depth <= len(parts) else None
    named = [value for key, value in parts if folded(key) == folded(reading.label_name)]
    if named:
        return named[-1]
    return (folder.partition("/")[0].strip() or None) if has_plain_folders else None


def _key_and_value(name: str) -> tuple[str, str | None]:
    """The key is empty for an ordinary folder, whose value is its name."""
    key, equals, value = name.partition("=")
    if not (equals and key.replace("-", "_").isidentifier()):
        return "", name.strip() or None
    return key, None if value == _NO_VALUE else cells_as_labels([unquote(value)])[0]

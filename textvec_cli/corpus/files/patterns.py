"""What `--glob` and `--exclude` match."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from textvec_cli.text.unicode import compose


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

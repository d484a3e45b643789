"""The one error and the one warning that textvec raises, and the phrases their messages share."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PACKAGE_OF_EXTRA = {
    "dask": "dask[distributed]",
    "evaluate": "scikit-learn",
    "lemmas": "simplemma",
    "parquet": "pyarrow",
    "plot": "matplotlib",
}


class TextvecError(ValueError):
    """Something the user can mend. The message gives the place, the cause and the remedy."""


class TextvecWarning(UserWarning):
    """The run goes on, but its result may not be what the user meant."""


#: Messages name options as flags. The Python interface sets this, to name them as keywords.
rewording: ContextVar[Callable[[str], str]] = ContextVar("rewording", default=str)


def warn(message: str) -> None:
    """The warning points at the line of the caller's own program."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("textvec_cli."):
        frame, level = frame.f_back, level + 1
    warnings.warn(rewording.get()(message), TextvecWarning, stacklevel=level)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wraps the import of an optional dependency."""
    try:
        yield
    except ImportError as error:
        raise TextvecError(
            f"{purpose} needs {_PACKAGE_OF_EXTRA[extra]}, which is not installed. Add it with "
            f"`{_install_command(_PACKAGE_OF_EXTRA[extra])}` or, in textvec's checkout, `pip install '.[{extra}]'`."
        ) from error


def _install_command(package: str) -> str:
    """The command that adds a package to the environment that textvec runs in, whichever tool made that."""
    import shlex
    from importlib.util import find_spec
    from pathlib import Path

    python, package = shlex.quote(sys.executable), shlex.quote(package)
    settings = Path(sys.prefix, "pyvenv.cfg")
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"pipx inject {shlex.quote(Path(sys.prefix).name)} {package}"
    if settings.exists() and b"\nuv = " in settings.read_bytes():
        return f"uv pip install --python {python} {package}"
    return f"{python} -m pip install {package}" if find_spec("pip") else f"pip --python {python} install {package}"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str], limit: int = 8) -> str:
    """The first few names, and how many more there are."""
    names = list(map(_shortened, names))
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def _shortened(name: str) -> str:
    """The cut waits for the end of a word, since half of an access token could not be recognized and masked."""
    start = re.match(r"(?as).{57}[\w.+/-]{0,80}", name)
    return f"{start[0]}..." if start and len(name) > start.end() + 3 else name

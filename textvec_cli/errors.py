"""The one error and the one warning that textvec raises, and the phrases their messages share."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class TextvecError(ValueError):
    """Something the user can mend. The message gives the place, the cause and the remedy."""


class TextvecWarning(UserWarning):
    """The run goes on, but its result may not be what the user meant."""


def warn(message: str) -> None:
    warnings.warn(message, TextvecWarning, stacklevel=2)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wraps the import of an optional dependency."""
    try:
        yield
    except ImportError as error:
        raise TextvecError(
            f"{purpose} needs {error.name or 'a package'}, which is not installed. "
            f"In textvec's checkout, run: pip install '.[{extra}]'"
        ) from error


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str], limit: int = 8) -> str:
    """The first few names, and how many more there are."""
    names = [name if len(name) <= 60 else f"{name[:57]}..." for name in names]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more

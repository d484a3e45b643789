"""The one error and the one warning that textvec raises, and the phrases their messages share."""

import re
import sys
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from importlib import import_module
lazy import shlex
lazy from importlib.util import find_spec
lazy from pathlib import Path

_WIDEST_ALIGNED = 40
_MODULE_AND_PACKAGE = {
    "dask": ("distributed", "dask[distributed]"),
    "evaluate": ("sklearn", "scikit-learn"),
    "excel": ("python_calamine", "python-calamine"),
    "lemmas": ("simplemma", "simplemma"),
    "parquet": ("pyarrow", "pyarrow"),
    "plot": ("matplotlib", "matplotlib"),
    "sklearn": ("sklearn", "scikit-learn"),
}


class TextvecError(ValueError):
    """Something the user can mend. The message gives the place, the cause and the remedy."""


class Choices(TextvecError):
    """An error that lists what the user could do. Each choice is some options to paste, and what they would give."""

    def __init__(self, message: str, choices: list[tuple[str, str]]) -> None:
        super().__init__(message, choices)
        self.message, self.choices = message, choices

    def lines(self) -> list[str]:
        width = max((len(options) for options, _ in self.choices if len(options) <= _WIDEST_ALIGNED), default=0)
        return [
            f"  {options:{width}}  # {_shortened(' '.join(gives[:999].split()))}" for options, gives in self.choices
        ]

    def __str__(self) -> str:
        return "\n".join([self.message, *self.lines()])


class TextvecWarning(UserWarning):
    """The run goes on, but its result may not be what the user meant."""


#: Whether the user is calling from Python. If so, `spelled` and `named` write options as keywords, and else as flags.
in_python: ContextVar[bool] = ContextVar("in_python", default=False)


def named(option: str) -> str:
    """An option's name for a message: `min_df` gives `--min-df` on the command line, and `min_df` in Python."""
    return option if in_python.get() else f"--{option.replace('_', '-')}"


def spelled(**options: object) -> str:
    """Options with their values, as this user would type them. Advice that is written with this can be pasted.

    `spelled(header=False, text_field="my text")` gives `--no-header --text-field 'my text'` on the command line, and
    `header=False, text_field='my text'` in Python. A tuple holds the values of one flag. A list repeats the flag.
    """
    if in_python.get():
        return ", ".join(f"{name}={value!r}" for name, value in options.items())
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, bool):
                words.append(named(name if value else f"no_{name}"))
            else:
                words += (
                    named(name),
                    *(shlex.quote(str(each)) for each in (value if isinstance(value, tuple) else [value])),
                )
    return " ".join(words)


def with_value(name: str, value: object) -> str:
    """Repeats what the user gave to the option that `named` calls `name`: `--weight tf`, or `weight='tf'` in Python."""
    return f"{name}={value!r}" if in_python.get() else f"{name} {value}"


def warn(message: str) -> None:
    """The warning points at the line of the caller's own program."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("textvec_cli."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TextvecWarning, stacklevel=level)


def require_extra(extra: str, purpose: str) -> None:
    """Stops with the install command if an optional dependency is missing. Call it before the first use of one."""
    module, _ = _MODULE_AND_PACKAGE[extra]
    try:
        import_module(module)
    except ImportError as error:
        raise TextvecError(missing_extra(extra, purpose)) from error


def missing_extra(extra: str, purpose: str) -> str:
    """Says that an optional dependency is missing, and how to install it."""
    _, package = _MODULE_AND_PACKAGE[extra]
    if _is_in_pre_commit():
        remedy = f"Give the hook `additional_dependencies: ['{package}']` in .pre-commit-config.yaml."
    else:
        remedy = f"Add it with `{_install_command(package)}` or, in textvec's checkout, `pip install '.[{extra}]'`."
    return f"{purpose} needs {package}, which is not installed. {remedy}"


def _is_in_pre_commit() -> bool:
    """Whether pre-commit made the environment that textvec runs in. It leaves a file there to say so."""
    return any(Path(sys.prefix).glob(".install_state_v*"))


def _install_command(package: str) -> str:
    """The command that adds a package to the environment that textvec runs in, whichever tool made that."""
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

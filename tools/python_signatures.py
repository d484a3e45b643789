"""The source of `api/signatures.py`: the option classes, spelled out for editors and type checkers."""

import subprocess
import sys
import textwrap

from textvec_cli.api.conversions import AUTO
from textvec_cli.options.check import NOT_FOR_CHECK, CheckOptions
from textvec_cli.options.declare import declarations, names_of
from textvec_cli.options.reading import Execution, ReadingOptions
from textvec_cli.options.vectorizing import MatrixOptions, WeightOptions

# Their defaults depend on other options or on a saved vocabulary, so giving the usual value is not the same as none.
WITHOUT_A_FIXED_DEFAULT = (*names_of(WeightOptions), "order", "rank_by")
TYPE_OF_KIND = {"switch": "bool", "text": "str", "integer": "int", "real": "float", "input": "Path", "output": "Path"}
TYPE_OF_KIND |= {"words": "str | Iterable[str]", "list": "Path | Iterable[str]"}
HEAD = '''"""The keywords of the Python interface. `make docs` writes this file from the classes in `options/`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypedDict

from numpy.typing import ArrayLike, DTypeLike

Path = str | os.PathLike[str]
'''


def default_of(name, declaration):
    if name == "norm":
        return AUTO
    return None if name in WITHOUT_A_FIXED_DEFAULT or declaration.repeatable else declaration.default


def type_of(name, declaration):
    kind = TYPE_OF_KIND[declaration.kind]
    if declaration.choices:
        kind = f"Literal{[*declaration.choices, *[AUTO] * (name == 'norm')]}"
    elif declaration.values > 1:
        kind = "tuple[int, int]"
    elif declaration.repeatable and "Iterable" not in kind:
        kind = f"{kind} | Iterable[{kind}]"
    return (declaration.python_type or kind) + " | None" * (default_of(name, declaration) in (None, AUTO))


def help_of(name, declaration):
    if name == "jobs":
        return "Worker processes (default: 1). -1 is all the usable cores."
    text = declaration.help.replace("; repeatable", "")
    return f"If False: {text[0].lower()}{text[1:]}" if declaration.default is True else text


def options_of(*groups):
    every = [(name, declaration) for group in (*groups, Execution) for _, name, declaration in declarations(group)]
    return [(name, declaration) for name, declaration in every if name not in ("scheduler", *NOT_FOR_CHECK)]


def vectorizer_options():
    options = options_of(MatrixOptions)
    lines = [
        '"""The options of `Vectorizer`.',
        "",
        "Options. `None` leaves one at its usual value, except for `norm`:",
        "",
    ]
    for name, each in options:
        lines += textwrap.wrap(f"{name}: {help_of(name, each)}", 112, subsequent_indent="    ")
    lines += ['"""', "", *(f"{name}: {type_of(name, each)} = {default_of(name, each)!r}" for name, each in options)]
    body = textwrap.indent("\n".join(lines), "    ")
    return f"@dataclass(kw_only=True, eq=False, repr=False)\nclass VectorizerOptions:\n{body}\n"


def keywords(title, *groups):
    fields = "".join(f"    {name}: {type_of(name, each)}\n" for name, each in options_of(*groups))
    return f"class {title}(TypedDict, total=False):\n{fields}"


def source():
    classes = keywords("LoadKeywords", WeightOptions), keywords("CheckKeywords", CheckOptions, ReadingOptions)
    command = [sys.executable, "-m", "ruff", "format", "--line-length", "120", "-"]
    draft = "\n".join([HEAD, vectorizer_options(), *classes])
    return subprocess.run(command, input=draft, capture_output=True, encoding="utf-8", check=True).stdout

"""Defaults from `[tool.textvec]` and `[tool.textvec.<command>]` in pyproject.toml."""

import os
from collections.abc import Mapping
from typing import Any
lazy import shlex
lazy import tomllib
lazy from difflib import get_close_matches
lazy from pathlib import Path

import click

from textvec_cli.cli.commands import COMMANDS
from textvec_cli.corpus.files.sources import STANDARD_STREAM, Source
from textvec_cli.errors import TextvecError
from textvec_cli.options.declare import Declaration
from textvec_cli.text.lists import built_in_name

#: These describe the corpus and not the task, so they may stand directly under `[tool.textvec]`, for every command.
_SHARED_KEYS = ("text-field", "id-field", "label-field", "field", "encoding", "decode-error", "delimiter")


def load_config(
    context: click.Context, declared: Mapping[str, Declaration], typed: Mapping[str, Any]
) -> tuple[str | None, dict[str, Any]]:
    """Returns the config's path and its defaults for this command, which are validated as flags are.

    The path is None unless `--config` named the file, or the file has defaults for this command.
    """
    if "no_config" in typed and "config" in typed:
        raise TextvecError("--config has no effect with --no-config. Leave one out.")
    path = None if "no_config" in typed else typed.get("config") or _nearest_pyproject()
    if not path:
        return None, {}
    tables = _tables(path, is_named="config" in typed)
    options = {
        flag.removeprefix("--"): option
        for option in context.command.params
        for flag in option.opts
        if flag.startswith("--") and option.name in declared
    }
    command = context.command.name or ""
    entries = [("", key, value) for key, value in tables.items() if _is_shared(key) and _as_flag(key) in options]
    entries += [(f".{command}", key, value) for key, value in tables.get(command, {}).items()]
    defaults = {}
    for table, key, value in entries:
        place = f"{path}: [tool.textvec{table}] {key}"
        if (option := options.get(_as_flag(key))) is None:
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(key, options, 1))
            raise TextvecError(f"{place} is not an option. Keys are the flags in --help, without the dashes.{hint}")
        name = option.name or key
        defaults[name] = _converted(value, option, context, os.path.dirname(path), place)
        if "config" not in typed and name not in typed:
            _require_harmless(name, declared[name], defaults[name], path, place)
    return path if defaults else typed.get("config"), defaults


def _as_flag(key: str) -> str:
    return key.replace("_", "-")


def _is_shared(key: str) -> bool:
    return _as_flag(key) in _SHARED_KEYS


def _require_harmless(name: str, declaration: Declaration, value: Any, path: str, place: str) -> None:
    """Refuses a setting that writes outside the config's folder, forces a write or connects to a cluster.

    This is for a config that was found without `--config`, which may be a stranger's.
    """
    folder = Path(path).parent.resolve()
    writes_outside = (
        declaration.kind == "output" and value != STANDARD_STREAM and not Path(value).resolve().is_relative_to(folder)
    )
    if writes_outside or name == "scheduler" or (name == "force" and value):
        raise TextvecError(
            f"{place} reaches beyond what a config may do unless it is named. "
            f"If you trust it, use --config {shlex.quote(path)}. To pass over it, use --no-config."
        )


def _nearest_pyproject() -> str | None:
    folder = ""
    while not os.path.isfile(path := os.path.join(folder, "pyproject.toml")):
        if os.path.realpath(folder) == os.path.realpath(folder := os.path.join(folder, os.pardir)):
            return None
    return path


def _tables(path: str, is_named: bool) -> dict[str, Any]:
    """Returns what stands under `[tool.textvec]`: the shared keys, and the commands' tables."""
    data = Source(path).read()
    if b"textvec" not in data and not is_named:
        return {}  # another project's file is none of our business, even if it is broken
    try:
        tool = tomllib.loads(data.decode("utf-8-sig")).get("tool", {})
    except (ValueError, RecursionError) as error:
        raise TextvecError(f"{path}: it is not TOML ({error}). Mend it, or use --no-config.") from error
    tables = tool.get("textvec", {}) if isinstance(tool, dict) else {}
    if is_named and not tables:
        raise TextvecError(f"{path} has nothing under [tool.textvec]. Add some defaults, or leave out --config.")
    for name, table in tables.items() if isinstance(tables, dict) else [("", None)]:
        if not (_is_shared(name) or (name in COMMANDS and isinstance(table, dict))):
            raise TextvecError(
                f"{path}: tool.textvec.{name} is not a command's table, and only these keys are for every command: "
                f"{', '.join(_SHARED_KEYS)}. Put it under [tool.textvec.COMMAND]. Commands: {', '.join(COMMANDS)}."
            )
    return dict(tables)


def _converted(value: Any, option: click.Parameter, context: click.Context, folder: str, place: str) -> Any:
    items = value if isinstance(value, list) else [value]
    is_switch = isinstance(option, click.Option) and option.is_flag
    if any(isinstance(item, list | dict) or isinstance(item, bool) != is_switch for item in items):
        raise TextvecError(f"{place} must be {'true or false' if is_switch else 'a string, a number or a list'}.")
    if not option.multiple and len(items) != option.nargs:
        raise TextvecError(f"{place} must be {'one value' if option.nargs == 1 else f'a list of {option.nargs}'}.")
    texts = list(map(str, items))
    if isinstance(option.type, click.Path):  # relative to the file, so that it works from any folder below
        texts = [
            (option.metavar == "LIST" and built_in_name(text, folder))
            or (text if text == STANDARD_STREAM else os.path.join(folder, text))
            for text in texts
        ]
    try:
        return option.type_cast_value(context, texts if option.multiple or option.nargs > 1 else texts[0])
    except click.BadParameter as error:
        raise TextvecError(f"{place}: {error.message}") from error

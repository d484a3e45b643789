"""What all commands share: options in titled groups, examples, and settings from flags and the config file."""

import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any

import click
from click.core import ParameterSource

from textvec_cli.errors import TextvecError
from textvec_cli.pipeline.settings import Settings

COMMANDS = {
    "vectorize": "Turn documents into a matrix and its vocabulary.",
    "vocab": "Count the terms of documents, or merge vocabularies.",
    "filter": "Drop terms from a vocabulary or a count matrix.",
    "inspect": "Summarize a file, explain a word, or run checks for CI.",
    "zipf": "Plot counts against ranks, and suggest cut-offs.",
    "stopwords": "Derive a stop list from a corpus, or print a built-in one.",
    "similar": "Find the nearest documents, or near-duplicates.",
    "compare": "Measure drift and leakage between two files.",
    "evaluate": "Score matrices with a baseline classifier.",
}
CHECK_FAILED = 1
_ONCE = (
    *("doc", "text", "pairs", "labels", "replace", "vocab", "list", "expect_shape"),
    *("max_empty", "max_oov", "max_duplicates", "max_skipped", "max_drift", "max_overlap"),
)

Groups = dict[str, Sequence[click.Option]]


class Text(click.types.StringParamType):
    """Text, not a path. In an ASCII locale, Python hands non-ASCII arguments over as escaped bytes."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        text = str(value)
        is_escaped = any("\udc80" <= character <= "\udcff" for character in text)
        return os.fsencode(text).decode(errors="replace") if is_escaped else text


PATH = click.Path(allow_dash=True, readable=False)  # the readers have better messages


def option(flag: str, metavar: str, help: str, type: Any = None, name: str | None = None, **more: Any) -> click.Option:
    declarations = [*flag.split(), *([name] if name else [])]
    return click.Option(declarations, metavar=metavar, help=help, type=Text() if type is None else type, **more)


def choice(flag: str, choices: Sequence[str], help: str, metavar: str = "NAME") -> click.Option:
    return option(flag, metavar, help, click.Choice(choices))


def switch(flag: str, help: str) -> click.Option:
    """A pair, `--x/--no-x`. Help shows the one given here, which is the one that changes the default."""
    name = flag.removeprefix("--").removeprefix("no-")
    pair = click.Option([f"--{name}/--no-{name}"], default=None, help=help)
    pair.metavar = flag
    return pair


def whole_number(least: int = 1) -> click.IntRange:
    return click.IntRange(least, 2**31 - 1)


def examples_section(formatter: click.HelpFormatter, examples: str) -> None:
    with formatter.section("Examples"):
        for line in inspect.cleandoc(examples).splitlines():
            formatter.write(f"  {line}\n")


_CONFIG_OPTIONS = [
    option(
        "--config",
        "FILE",
        "Take defaults from [tool.textvec.COMMAND] here (default: the nearest pyproject.toml).",
        PATH,
    ),
    click.Option(["--no-config"], is_flag=True, help="Read no config file."),
]


class Command(click.Command):
    def __init__(self, name: str, run: Callable[..., int | None], argument: click.Argument, groups: Groups) -> None:
        description, _, self._examples = (run.__doc__ or "").partition("Examples:")
        self._run, self._groups = run, {**groups, "Config": _CONFIG_OPTIONS}
        options = [each for group in self._groups.values() for each in group]
        super().__init__(
            name, params=[argument, *options], help=inspect.cleandoc(description), short_help=COMMANDS[name]
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A later setting overrules an earlier one, as usual. A question, a check or a file must not get lost that way.
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for each in given if not ctx.resilient_parsing else ():
            if each.name in _ONCE and not each.multiple and given.count(each) > 1:
                raise click.UsageError(f"{each.opts[-1]} is given twice, and takes one value.", ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> int | None:
        from textvec_cli.cli.config import load_config
        from textvec_cli.corpus.sources import Source

        paths = ctx.params.pop(self.params[0].name or "")
        typed = {
            name: value
            for name, value in ctx.params.items()
            if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
        }
        for option in self.params:
            value = typed.get(option.name or "")
            if value == "" or (isinstance(value, tuple) and "" in value):  # most likely an unset shell variable
                raise TextvecError(f"{option.opts[-1]} is empty. Give it a value, or leave it out.")
        sources = [Source(path) for path in ([paths] if isinstance(paths, str) else paths)]
        return self._run(sources, Settings(typed, load_config(ctx, typed)))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self._groups.items():
            with formatter.section(title):
                formatter.write_dl([(f"{_usage(each):23}", each.help or "") for each in options], col_max=23)
        formatter.write_paragraph()
        formatter.write_text("Each switch has an opposite, to overrule the config: --x and --no-x.")
        examples_section(formatter, self._examples)


def _usage(option: click.Option) -> str:
    if option.is_flag:
        return option.metavar or option.opts[0]
    return f"{', '.join(option.opts)} {option.metavar}"


def defines(name: str, inputs: str, groups: Groups) -> Callable[[Callable[..., int | None]], Command]:
    """Makes a command of `run(sources, settings)`. `inputs` is its usage: `FILE`, `A B`, `CORPUS...` or `[FILE]...`."""
    number = -1 if inputs.endswith("...") else len(inputs.split())
    argument = click.Argument(["paths"], metavar=inputs, nargs=number, required="[" not in inputs, type=PATH)
    return lambda run: Command(name, run, argument, groups)

"""The parts of a help page."""

import inspect
from collections.abc import Sequence

import click

_FLAG_WIDTH = 23


def options_section(formatter: click.HelpFormatter, title: str, options: Sequence[click.Option]) -> None:
    with formatter.section(title):
        formatter.write_dl([(usage_of(each).ljust(_FLAG_WIDTH), each.help or "") for each in options], _FLAG_WIDTH)


def examples_section(formatter: click.HelpFormatter, examples: str) -> None:
    with formatter.section("Examples"):
        for line in inspect.cleandoc(examples).splitlines():
            formatter.write(f"  {line}\n")


def usage_of(option: click.Option) -> str:
    if option.is_flag:
        return option.metavar or option.opts[0]
    return f"{', '.join(option.opts)} {option.metavar}"

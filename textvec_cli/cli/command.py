"""From a function and the option classes in its signature to a click command."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click
from click.core import ParameterSource

from textvec_cli.cli.help import examples_section, options_section
from textvec_cli.errors import TextvecError
from textvec_cli.options.declare import Declaration, Options, declarations, flag_of
from textvec_cli.options.reading import Execution, ReadingOptions
lazy from textvec_cli.cli.config import load_config
lazy from textvec_cli.cli.progress import progress_bar
lazy from textvec_cli.corpus.files.sources import Source
lazy from textvec_cli.corpus.records import NoSuchField
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.pipeline.recipe.word_lists import files_named_by

_PATH = click.Path(allow_dash=True, readable=False)  # the readers have better messages


class _Text(click.types.StringParamType):
    """Text, not a path. In an ASCII locale, Python hands non-ASCII arguments over as escaped bytes."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        text = str(value)
        is_escaped = any("\udc80" <= character <= "\udcff" for character in text)
        return os.fsencode(text).decode(errors="replace") if is_escaped else text


class Command(click.Command):
    def __init__(self, run: Callable[..., int | None], inputs: str, groups: list[type[Options]], **lists: Any) -> None:
        description, _, self._examples = (run.__doc__ or "").partition("Examples:")
        self._run, self._groups, self._common = run, groups, lists["common"]
        words = [click.Argument(["word"], type=_Text())] if inputs.startswith("WORD ") else []
        inputs = inputs.removeprefix("WORD ")
        self.sections: dict[str, list[click.Option]] = {}
        self.declared: dict[str, Declaration] = {}
        for title, name, declaration in (each for group in groups for each in declarations(group)):
            if name not in lists["omit"]:
                self.declared[name] = declaration
                self.sections.setdefault(title, []).append(_as_click_option(name, declaration))
        self.sections["Config"] = _config_options()
        number = -1 if inputs.endswith("...") else len(inputs.split())
        paths = click.Argument(["paths"], metavar=inputs, nargs=number, required="[" not in inputs, type=_PATH)
        short_help = click.Option(
            ["-h"], is_flag=True, is_eager=True, expose_value=False, callback=self._show_short_help
        )
        super().__init__(
            run.__module__.rpartition(".")[2],
            params=[*words, paths, *(each for section in self.sections.values() for each in section), short_help],
            help=inspect.cleandoc(description),
            context_settings={"help_option_names": ["--help"]},
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = [argument.partition("=")[0] for argument in args]
        for name, declaration in self.declared.items():
            if declaration.once and flags.count(flag := flag_of(name, declaration)) > 1 and not ctx.resilient_parsing:
                raise click.UsageError(f"{flag} is given twice, and takes one value.", ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> int | None:
        paths, words = ctx.params.pop("paths"), [ctx.params.pop("word")] if "word" in ctx.params else []
        typed = self._typed(ctx)
        config, configured = load_config(ctx, self.declared, typed)
        parsed = [group.of(typed, configured, config) for group in self._groups]
        job = Job(
            [Source(path) for path in ([paths] if isinstance(paths, str) else paths)],
            ReadingOptions.of(typed, configured, config),
            Execution.of(typed, configured, config),
            [*files_named_by(parsed), *filter(None, [config])],
            [path for options in parsed for path in options.values_of_kind("output")],
            partial(progress_bar, typed.get("quiet", configured.get("quiet", False))),
        )
        groups = (options for options in parsed if type(options) not in (ReadingOptions, Execution))
        try:
            return self._run(job, *words, *groups)
        except NoSuchField as error:
            if error.option in typed or error.option not in configured:
                raise
            raise TextvecError(f"{error} The name is from {config}: give another, or use --no-config.") from error

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.sections.items():
            options_section(formatter, title, options)
        formatter.write_paragraph()
        formatter.write_text("Each switch has an opposite, to overrule the config: --x and --no-x.")
        examples_section(formatter, self._examples)

    def _show_short_help(self, ctx: click.Context, param: click.Parameter, is_asked: bool) -> None:
        if not is_asked or ctx.resilient_parsing:
            return
        formatter = ctx.make_formatter()
        self.format_usage(ctx, formatter)
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text((self.help or "").partition("\n\n")[0])
        by_name = {each.name: each for section in self.sections.values() for each in section}
        options_section(formatter, "Common options (--help lists all)", [by_name[name] for name in self._common])
        examples_section(formatter, self._examples)
        click.echo(formatter.getvalue().rstrip("\n"))
        ctx.exit()

    def _typed(self, ctx: click.Context) -> dict[str, Any]:
        typed = {}
        for option in self.params:
            name = option.name or ""
            if name in ctx.params and ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE:
                typed[name] = value = ctx.params[name]
                if value == "" or (isinstance(value, tuple) and "" in value):  # most likely an unset shell variable
                    raise TextvecError(f"{option.opts[-1]} is empty. Give it a value, or leave it out.")
        return typed


def defines(
    inputs: str, common: Sequence[str], omit: Sequence[str] = (), reads_corpus: bool = False
) -> Callable[[Callable[..., int | None]], Command]:
    """Makes a command of `run(job, ...)`, whose other parameters are classes of options. Its docstring is the help.

    `inputs` is the usage: `FILE`, `A B`, `CORPUS...` or `[FILE]...`. If it starts with `WORD`, `run` takes `word` after
    the job. `-h` shows the `common` options. Those in `omit` are not offered, and keep their defaults. The options for
    reading a corpus arrive in the job.

    A command's module keeps its annotations as strings, since to evaluate `Job` would make `--help` import NumPy.
    """

    def define(run: Callable[..., int | None]) -> Command:
        kinds = run.__annotations__
        groups = [run.__globals__[kind] for name, kind in kinds.items() if name not in ("job", "word", "return")]
        return Command(run, inputs, groups + [ReadingOptions, Execution] * reads_corpus, common=common, omit=omit)

    return define


def _as_click_option(name: str, declaration: Declaration) -> click.Option:
    flag = flag_of(name, declaration)
    if declaration.kind == "switch":
        *short, flag = flag.split()
        pair = click.Option([*short, f"{flag}/--no-{flag[2:]}", name], default=None, help=declaration.help)
        pair.metavar = f"--no-{flag[2:]}" if declaration.default else ", ".join([*short, flag])  # as the help shows it
        return pair
    return click.Option(
        [*flag.split(), name],
        metavar=declaration.metavar,
        help=declaration.help,
        type=_click_type(declaration),
        multiple=declaration.repeatable,
        nargs=declaration.values,
    )


def _click_type(declaration: Declaration) -> Any:
    bounds = declaration.bounds
    match declaration.kind:
        case "integer":
            return click.IntRange(*map(int, bounds)) if bounds else int  # type: ignore[arg-type]
        case "real":
            return click.FloatRange(*bounds, min_open=True) if bounds else float
        case "input" | "output" | "list":
            return _PATH
    return click.Choice(declaration.choices) if declaration.choices else _Text()


def _config_options() -> list[click.Option]:
    about_the_file = "Take defaults from [tool.textvec] here (default: the nearest pyproject.toml)."
    return [
        click.Option(["--config"], metavar="FILE", help=about_the_file, type=_PATH),
        click.Option(["--no-config"], is_flag=True, help="Read no config file."),
    ]

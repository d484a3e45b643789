"""The root command, and the one place that turns what happened into an exit status."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
lazy import traceback
lazy from difflib import get_close_matches

import click

import textvec_cli
from textvec_cli import system
from textvec_cli.cli.commands import COMMANDS, COMMANDS_BY_GROUP
from textvec_cli.cli.help import examples_section
from textvec_cli.cli.terminal import say
from textvec_cli.errors import Choices, TextvecError, TextvecWarning

COULD_NOT_RUN = 2
_KILLED_BY = 128  # plus the signal's number, as a shell reports it

_EXAMPLES = """
    textvec vectorize --min-df 5 corpus/
    textvec vectorize test/ --vocab corpus.vocab.json
    textvec check new.jsonl --against corpus/
    textvec COMMAND --help
"""


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS and ctx.resilient_parsing:  # the shell is asking for completions
            return None
        if cmd_name not in COMMANDS:
            guesses = [name for name in COMMANDS if cmd_name and name.startswith(cmd_name.lower())]
            guess = " or ".join(guesses or get_close_matches(cmd_name.lower(), COMMANDS, 1))
            hint = f"Did you mean {guess}?" if guess else f"The commands are: {', '.join(COMMANDS)}."
            raise click.UsageError(f"No such command '{cmd_name}'. {hint}", ctx)
        command: click.Command = import_module(f"textvec_cli.cli.commands.{cmd_name}").command
        command.short_help = COMMANDS[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, commands in COMMANDS_BY_GROUP.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        examples_section(formatter, _EXAMPLES)
        formatter.write_paragraph()
        formatter.write_text("Exit status: 0 done, 1 a data check failed, 2 could not run.")


@click.group("textvec", cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(textvec_cli.__version__, message="textvec %(version)s")
def root() -> None:
    """Turn documents into a vocabulary and a sparse document-term matrix, and see what was kept and why."""


class _Stopped(BaseException):
    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


def main(arguments: Sequence[str]) -> int:
    if "_TEXTVEC_COMPLETE" in os.environ:
        with suppress(Exception):  # whatever is on the line, a traceback must not land in the user's prompt
            root.main([], "textvec")
        return 0
    try:
        with _stoppable(), _printing_warnings():
            status = _invoke(list(arguments))
            sys.stdout.flush()
            return status
    except _Stopped as stop:
        _abandon_standard_output()
        say("error", f"Stopped by {signal.Signals(stop.signal_number).name}.")
        return _KILLED_BY + stop.signal_number
    except BrokenPipeError:
        _abandon_standard_output()
        return _KILLED_BY + system.CLOSED_PIPE_SIGNAL
    except click.UsageError as error:
        if isinstance(error, click.exceptions.NoArgsIsHelpError):
            error.show()
        else:
            say("error", f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'textvec'} --help`.")
    except Choices as error:
        say("error", error.message, error.lines())
    except (TextvecError, OSError) as error:
        say("error", _explained(error))
    except MemoryError:
        say("error", "Out of memory. Use fewer --jobs, or keep fewer terms with --min-df or --max-features.")
    except Exception:
        traceback.print_exc()  # a bug, but status 1 would say that a data check failed
    with suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
        return COULD_NOT_RUN
    _abandon_standard_output()
    return COULD_NOT_RUN


def _explained(error: TextvecError | OSError) -> str:
    cause: BaseException | None = error
    while cause is not None:  # whichever file met the limit, that file is not at fault
        if system.is_out_of_open_files(cause):
            return (
                f"Too many open files: a process may have {system.most_open_files():,} here. "
                "Raise the limit with `ulimit -n`, or close other programs if it is high already."
            )
        cause = cause.__cause__
    if isinstance(error, OSError):
        return f"{error.filename or 'Input or output failed'}: {error.strerror or error}."
    return str(error)


def _invoke(arguments: list[str]) -> int:
    # Not `root.main`, which gives status 1 for Ctrl-C and for a closed pipe.
    if sys.stdout is None:
        raise TextvecError("Standard output is closed. Send it to /dev/null instead.")
    try:
        with root.make_context("textvec", arguments) as context:
            return int(root.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code


def _abandon_standard_output() -> None:
    """Points standard output at the null device. Otherwise Python would flush it again at exit, and complain."""
    with suppress(OSError, ValueError, AttributeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _stoppable() -> Iterator[None]:
    """Turns the signals that ask a process to stop into an exception, so that everything cleans up."""
    numbers = [number for number in system.STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]

    def stop(signal_number: int, frame: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)  # a second one must not cut the clean-up short
        raise _Stopped(signal_number)

    previous = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def _printing_warnings() -> Iterator[None]:
    said: set[str] = set()

    def show(message: Warning | str, *origin: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            say("warning", str(message))

    with warnings.catch_warnings(action="always", category=TextvecWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield

"""Outputs that appear whole or not at all."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

from textvec_cli import system
from textvec_cli.errors import TextvecError

Writer = Callable[[BinaryIO], object]


def write_outputs(outputs: Sequence[tuple[str, Writer]]) -> None:
    """Writes each output to a temporary file in its target's folder, and then renames them all, in order.

    Streams, such as standard output, are written directly.
    """
    renames = []
    try:
        for path, write in outputs:
            with _explaining_write_errors(path):
                if is_stream(path):
                    _write_stream(path, write)
                    continue
                target = os.path.realpath(path)
                temporary = os.path.join(os.path.dirname(target), f".textvec-{os.urandom(6).hex()}.tmp")
                renames.append((path, temporary, target))
                with open(temporary, "xb") as file:
                    with suppress(FileNotFoundError):
                        os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
                    write(file)
        _rename_all(renames)
    finally:
        for _, temporary, _ in renames:
            with suppress(OSError):
                os.unlink(temporary)


def _rename_all(renames: list[tuple[str, str, str]]) -> None:
    """Renames each temporary file to its target. If interrupted, it finishes the renames before it re-raises."""
    try:
        for path, temporary, target in renames:
            with _explaining_write_errors(path):
                system.replace_file(temporary, target)
    except TextvecError:
        raise
    except BaseException:
        _rename_all([rename for rename in renames if os.path.exists(rename[1])])
        raise


def is_stream(path: str) -> bool:
    """Whether this is standard output, a pipe or a device, which a rename would destroy."""
    if path == "-" or os.path.abspath(path).startswith(("/dev/stdout", "/dev/fd/")):
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def require_writable(path: str) -> None:
    """Raises an error if the path plainly cannot be written, so that a run fails before it does its work."""
    if is_stream(path):
        return
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or path.endswith(os.sep) or not path:
        raise TextvecError(f"{path or 'The empty path'} is a folder. Give the name of a file.")
    if not os.path.isdir(folder):
        raise TextvecError(f"{path}: the folder {os.path.dirname(path)} does not exist. Make it, or write elsewhere.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise TextvecError(f"{path}: cannot write to its folder. Check the permissions, or write elsewhere.")


def _write_stream(path: str, write: Writer) -> None:
    if path == "-":
        write(sys.stdout.buffer)
        sys.stdout.buffer.flush()
    else:
        with open(path, "ab") as file:
            write(file)


@contextmanager
def _explaining_write_errors(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        place = "standard output" if path == "-" else path
        remedy = "Close any program that has it open," if isinstance(error, PermissionError) else "Free some space"
        raise TextvecError(
            f"{place}: cannot write it: {error.strerror or error}. {remedy} or write elsewhere."
        ) from error

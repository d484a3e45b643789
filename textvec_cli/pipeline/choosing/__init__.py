"""`Step`, the base of the steps that choose which documents become rows. `steps.py` lists them in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textvec_cli.corpus.documents import Documents, Notes, Shard, is_fragment
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref


class Step:
    """A step changes documents or leaves some out, and counts in their notes what it did.

    A step that needs one shard (a batch of documents) at a time defines `change`; one that needs more defines `apply`.
    At the end, each step is given the summed notes of all shards, from which it makes its errors and warnings.
    """

    #: Whether it is a mistake if this step leaves no document, even for a command that could do with none.
    must_leave_some: ClassVar[bool] = False

    @property
    def fields(self) -> Sequence[str]:
        """The names of the fields that it gives to the documents."""
        return ()

    def change(self, documents: Documents) -> Documents:
        raise NotImplementedError

    def apply(self, shards: Iterable[Shard], runner: Runner) -> Iterator[Shard]:
        change = partial(_change_by, runner.share(self))
        return (changed(shard, change) for shard in shards)

    def require_success(self, notes: Notes) -> None:
        """Raises an error if the step could not do its work."""

    def warning(self, notes: Notes) -> str | None:
        return None

    def why_none_are_left(self, notes: Notes) -> str | None:
        """If this step left any document out, returns the end of an error message that starts "no documents"."""
        return None


def changed(shard: Shard, change: Callable[[Documents], Documents]) -> Shard:
    """Returns a shard that the worker changes when it reads it.

    A fragment of a long document is changed at once, so that later steps still see that it is one. Only the notes of
    the last fragment are kept, so that the document counts once.
    """
    if not is_fragment(shard):
        return _Changed(shard, change, shard.size)
    is_last, documents = not shard.continues, change(shard)
    documents.notes = documents.notes if is_last else Notes()
    return documents


@dataclass
class _Changed:
    shard: Shard
    change: Callable[[Documents], Documents]
    size: int

    def read(self) -> Documents:
        return self.change(self.shard.read())


def _change_by(step: Ref[Step], documents: Documents) -> Documents:
    return step.load().change(documents)

"""What a command is to read, and the files that it must not harm."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from textvec_cli.corpus.files.sources import Source, is_among
from textvec_cli.execution.runner import Progress, no_progress
from textvec_cli.options.reading import Execution, ReadingOptions
from textvec_cli.storage.replacing import IsInput, require_safe_output
lazy from textvec_cli.model.dates import require_date_format


@dataclass(frozen=True)
class Job:
    sources: Sequence[Source]
    reading: ReadingOptions = field(default_factory=ReadingOptions)
    execution: Execution = field(default_factory=Execution)
    helper_files: Sequence[str] = ()  # other inputs that options name, such as a stop list
    output_files: Sequence[str] = ()
    #: Opens a display of progress, which is gone again before anything else is printed.
    progress: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(no_progress)

    @property
    def is_one_file(self) -> bool:
        return len(self.sources) == 1 and self.sources[0].is_file and not self.sources[0].holds_files

    def without_a_header(self) -> Job:
        return replace(self, reading=self.reading.defaulting(header=False))

    def is_input(self, path: str) -> bool:
        return is_among(path, [*(source.path for source in self.sources), *self.helper_files])

    def require_safe_outputs(self, is_input: IsInput | None = None) -> None:
        for path in self.output_files:
            require_safe_output(path, is_input or self.is_input)

    def sharing_date_format(self) -> Job:
        """For a command that reads dates itself, so that `--date-format` has an effect whatever the reading does."""
        if self.reading.date_format is not None:
            require_date_format(self.reading.date_format)
        return replace(self, reading=self.reading.as_default("date_format"))

    def refuse_reading_options(self, reason: str) -> None:
        self.reading.refuse_all(reason)
        self.execution.refuse_all(reason)

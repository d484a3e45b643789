"""The options of one call, kept apart by where they came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from textvec_cli.errors import TextvecError

READING = (
    *("input_format", "lines", "text_field", "id_field", "label_field", "header", "labels", "label_from"),
    *("delimiter", "quotes", "label_order"),
    *("glob", "exclude", "encoding", "decode_error", "on_error", "dedupe", "part"),
)
EXECUTION = ("jobs", "scheduler")
TEXT = (
    *("tokenizer", "token_pattern", "lowercase", "fold", "locale", "strip_accents", "strip_html", "keep_apostrophes"),
    *("drop_numbers", "squeeze_repeats", "replace", "stem", "ngram_range", "order"),
)
WORD_FILTERS = ("min_length", "max_length", "stop_words", "drop", "always_keep")
COLUMN_FILTERS = (
    *("only", "drop_pattern", "min_df", "max_df", "max_sparsity", "min_tf", "drop_top", "max_features", "rank_by"),
)
BAG_WEIGHTS = ("weight", "binary", "sublinear_tf", "idf", "k1", "b", "norm", "oov_column")
WEIGHTS = (*BAG_WEIGHTS, "dtype", "sequence", "sequence_as", "embeddings")


@dataclass(frozen=True)
class Settings:
    """A typed option that can have no effect is an error. A default from a config file just gives way."""

    typed: Mapping[str, Any]
    configured: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        """The option's value, or None."""
        return self.typed.get(name, self.configured.get(name))

    def get(self, name: str, default: Any) -> Any:
        return default if self[name] is None else self[name]

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self[name] for name in names if self[name] is not None}

    def defaulting(self, **defaults: Any) -> "Settings":
        """With defaults that overrule the config's. Typed options still win."""
        return Settings(self.typed, {**self.configured, **defaults})

    def without(self, names: Iterable[str], reason: str) -> "Settings":
        """The other settings. `reason` ends the sentence "--option has no effect ..."."""
        names = tuple(names)
        for name in names:
            if name in self.typed:
                flag = f"--{'no-' if self.typed[name] is False else ''}{name.replace('_', '-')}"
                origin = f" Or see the defaults in {self['config']}." if self["config"] else ""
                raise TextvecError(f"{flag} has no effect {reason}. Leave it out.{origin}")
        return Settings(self.typed, {name: value for name, value in self.configured.items() if name not in names})

    def one_of(self, first: str, second: str) -> "Settings":
        """Of two options that exclude each other, the typed one or else the first."""
        winner, loser = (second, first) if second in self.typed and first not in self.typed else (first, second)
        return self.without([loser], f"with --{winner.replace('_', '-')}") if self[winner] else self

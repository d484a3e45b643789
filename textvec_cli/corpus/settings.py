"""How to read a corpus: the options, checked, and what the run adds to them."""

import codecs
import re
from functools import cached_property

from textvec_cli.corpus.long_texts import Cutting
from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.options.reading import OWN_FIELDS, ReadingOptions
from textvec_cli.text.patterns import compile_pattern
from textvec_cli.text.unicode import folded
lazy from textvec_cli.model.dates import require_date_format
lazy from textvec_cli.model.fields import Grouping

LARGEST_RECORD = 256 << 20


class Reading(ReadingOptions):
    with_places: bool = False  # whether each document needs its file and line
    with_own_fields: bool = False  # whether a JSON record is kept whole
    takes_all_prose: bool = False  # if no field is named text, the text is every field that holds prose
    with_parts: bool = False  # whether each field and turn is given by itself too, and so are the other fields
    is_in_a_folder: bool = False  # then no key of a JSON object is chosen for the user
    shard_bytes: int = 2 << 20
    cutting: Cutting | None = None  # without it, a long document is held whole

    def __post_init__(self) -> None:
        try:
            b"\n\0\0\0".decode(self.encoding, "ignore")
        except LookupError, ValueError:
            raise TextvecError(
                f"{spelled(encoding=self.encoding)} is not a text encoding that Python knows. "
                "Usual ones are utf-8, utf-16, cp1252 and latin-1."
            ) from None
        if self.label_from is not None and not re.fullmatch(r"filename|folder(:[1-9][0-9]?)?", self.label_from):
            raise TextvecError(
                f"{spelled(label_from=self.label_from)} is not known. Use folder:1, folder:2, ... or filename."
            )
        if self.delimiter is not None and not re.fullmatch(r'[^"\r\n]', self.delimiter_character):
            raise TextvecError(
                f"{spelled(delimiter=self.delimiter)} cannot part cells. Give one character, or the word tab."
            )
        if self.escape is not None and (len(self.escape) != 1 or self.escape in '"\r\n' + self.delimiter_character):
            raise TextvecError(
                f"{spelled(escape=self.escape)} cannot escape a quote. Give one character, such as a backslash."
            )
        if self.compiled_id_pattern and not self.compiled_id_pattern.groupindex:
            raise TextvecError(
                f"{spelled(id_pattern=self.id_pattern)} names no field. Name a group, as in '(?P<year>[0-9]{{4}})'."
            )
        self.grouping  # noqa: B018 (a bad bin fails here, before any work)
        if self.date_format is not None:
            require_date_format(self.date_format)

    @cached_property
    def compiled_id_pattern(self) -> re.Pattern[str] | None:
        return None if self.id_pattern is None else compile_pattern(self.id_pattern, named("id_pattern"))

    @cached_property
    def grouping(self) -> Grouping | None:
        return None if self.group_by is None else Grouping.parse("group_by", self.group_by)

    @property
    def saved_fields(self) -> dict[str, str]:
        """Those of `--field`: the folded name of each, and the name as it was written."""
        return {folded(name): name.strip() for name in self.field}

    @cached_property
    def named_fields(self) -> dict[str, str]:
        """The folded name of each field that has to be read beside the id and the label, with the option that asks."""
        asked = [(name, "field") for name in self.field] + [
            (re.split("[<>=!~]", condition)[0], "where") for condition in self.where
        ]
        asked += [(self.grouping.field, "group_by")] if self.grouping else []
        return {folded(name): option for name, option in asked if folded(name) not in OWN_FIELDS}

    @property
    def delimiter_character(self) -> str:
        return "\t" if self.delimiter in ("tab", r"\t") else self.delimiter or ""

    @property
    def may_pool_splits(self) -> bool:
        """Whether the user has shown which files they mean."""
        return any(map(self.is_typed, ("glob", "exclude", "label_from")))

    @property
    def text_names(self) -> tuple[str, ...]:
        return self.text_field or ("text",)

    @property
    def id_name(self) -> str:
        return self.id_field or "id"

    @property
    def label_name(self) -> str:
        return self.label_field or "label"

    @cached_property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name == "utf-8"


def too_large(place: str, what: str, remedy: str) -> TextvecError:
    return TextvecError(f"{place}: {what} is over the limit of {LARGEST_RECORD >> 20} MiB. {remedy}")

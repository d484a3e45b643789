"""Rules about what a text says: it only stands in for a text, or it holds something that the team has forbidden."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import xxhash

from textvec_cli.checks.facts import Marks
from textvec_cli.checks.rules.base import Batch, Found, Skipped, TextRule
from textvec_cli.errors import TextvecError, named, with_value
from textvec_cli.text.patterns import compile_pattern

_LONGEST_PLACEHOLDER = 80  # bytes
_WHAT_IS_MISSING = "input|output|text|content|abstract|description|summary|title|data|response|message|body"
_STANDS_IN = rf"""(?x) [\s:<\[({{\\*]*+ (?:
    (?P<no_text> (?i: no [ _-]? (?:{_WHAT_IS_MISSING}) s?
        (?: (?:[ ](?:is|was))? [ ](?:required|needed|necessary|available|provided|given|found) )? ) )
    | (?P<not_available> NA | (?i: n/a | n\.a\.
        | (?:(?:{_WHAT_IS_MISSING})[ ])? (?:not[ ]available|unavailable|not[ ]applicable) ) )
    | (?P<missing_value> undefined | null | NULL | nan | NaN | object[ ]Object | TBD | TODO )
    | (?P<spreadsheet_error> \#(?:NAME\?|N/A|VALUE!|REF!|DIV/0!|NUM!|NULL!|ERROR!) )
    | (?P<deleted> (?<=[<\[(]) (?i: deleted|removed|redacted|empty|blank|placeholder|none) (?i:[ ]by[ ]\w++)? )
    | (?P<symbols> @@++ | \#\#++ | __++ | --++ )
) [\s.>\])}}*]*+"""
# One of these may be a real answer. It stands in for a text only if many records have it.
_REMARK = (
    r"\s*+(?:[<\[(](?![^\W\d]{1,2}\W|(?i:yes|true|false)\W)[^\W\d_][^\d,<>\[\]()=\"_/]*+[>\])]|None|-|\.|\.\.\.)\s*+"
)
_FEWEST_WITH_A_REMARK = 5
_OF_A_REMARK = "remark "


class Placeholder(TextRule):
    """Flags a record with a field or a turn that only stands in for a text.

    Examples are [deleted], N/A, Not Available, #NAME?, <noinput>, No input., undefined and @@. A remark in brackets,
    such as [image omitted], counts if five records have it, and so do None and a lone dash or dot. Short answers and
    code, such as 5 or [1, 2, 3], do not. A model learns to repeat such texts.

    Fetch the real text, make the field empty, or leave the record out.
    """

    name, kind = "placeholder", "warning"

    def __init__(self) -> None:
        self._stands_in, self._remark = re.compile(_STANDS_IN), re.compile(_REMARK)

    def kinds_in(self, text: bytes) -> Iterable[tuple[str, str]]:
        if len(text) > _LONGEST_PLACEHOLDER:
            return ()
        decoded = text.decode()
        if match := self._stands_in.fullmatch(decoded):
            kind = (match.lastgroup or "").replace("_", " ")
        elif self._remark.fullmatch(decoded):  # a baseline saves the kind, and must hold no text
            kind = _OF_A_REMARK + xxhash.xxh32_hexdigest(text.strip().lower())
        else:
            return ()
        return [(kind, f"is only {' '.join(decoded.split())}")]


def without_rare_remarks(marks: Marks) -> Marks:
    records_with = Counter(marks.kinds)
    is_kept = [not kind.startswith(_OF_A_REMARK) or records_with[kind] >= _FEWEST_WITH_A_REMARK for kind in marks.kinds]
    return marks.take(np.flatnonzero(is_kept))


class ForbiddenPattern(NamedTuple):
    name: str
    regex: re.Pattern[str]

    @property
    def kind(self) -> str:
        """A baseline tells patterns apart by this, so one that has been changed is a new one."""
        return f"{self.name} {xxhash.xxh32_hexdigest(self.regex.pattern.encode(errors='replace'))}"


def forbidden_patterns(entries: Iterable[str]) -> tuple[ForbiddenPattern, ...]:
    patterns = []
    for entry in entries:
        name, equals, regex = entry.partition("=")
        if not (equals and re.fullmatch(r"\w[\w .-]*", name)):
            example = with_value(named("forbid"), "refusal=apologize")
            raise TextvecError(f"{named('forbid')} needs a name before its pattern, as in {example}.")
        compiled = compile_pattern(regex, f"{named('forbid')} {name}")
        if compiled.search(""):
            raise TextvecError(f"{named('forbid')} {name} matches the empty string. Use + in place of * or ?.")
        patterns.append(ForbiddenPattern(name.strip(), compiled))
    return tuple(patterns)


class Forbidden(TextRule):
    """Flags a record with a field or a turn that matches a pattern of --forbid NAME=REGEX.

    This is for a team's own rules. For example, --forbid 'refusal=(?i)as an AI' finds a model's refusals. A match may
    be private, as an e-mail address is. So the finding gives only the name and the place, and the match is taken out of
    the text before any other rule looks.

    Change the text, or leave the record out.
    """

    name, kind, kinds_stand_alone = "forbidden", "error", True
    # It has no `kinds_in`: `checks/examine_shard.py` finds the matches while it takes them out.

    def find(self, batch: Batch) -> Found:
        if self.name not in batch.records.marks:
            raise Skipped(f"it needs {named('forbid')}")
        return super().find(batch)

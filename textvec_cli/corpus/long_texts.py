"""Cutting and shortening a long text so that it need not be held whole, without changing its counts."""

import re
import string
from dataclasses import dataclass
from functools import cached_property

from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.breaks import SENTENCE_MARKS, wide_marks_that_part_words
from textvec_cli.text.scripts import PLAIN_FORM
from textvec_cli.text.tokenizers import PATTERN, Characters

# A cut just after one of these needs care. Quotes can be inside a word, and `str.lower` looks past all of them to
# decide whether a Greek sigma ends its word.
_LOOKED_ACROSS = "'\".:^`"
_OTHER_PUNCTUATION = "\u3000\u3001\u3002\uff01\uff0c\uff1b\uff1f\u2014\u060c\u0964"  # CJK, dash, Arabic, danda
_END_OF_ALPHABETS = 0x530  # Latin, Greek and Cyrillic
_CONTEXT = 16  # more than a tokenizer looks at to tell where a word begins or ends


@dataclass(frozen=True)
class Cutting:
    analyzer: Analyzer

    def first_cut(self, text: str) -> int | None:
        """Returns the first index at which `text` can be cut without changing its tokens, or None.

        The cut is safe whatever comes before and after `text`.
        """
        match = self._cut and self._cut.search(text)
        return match.start() if match else None

    def shortened(self, before: str, text: str) -> list[str]:
        """Returns parts that join to `before + text`, with the middle of each very long word removed.

        Enough is kept at both ends that `--max-length` still drops the word, so the counts do not change.
        """
        if self._overlong_word is None:
            return [before, text]
        seam = -2 * self._kept_at_each_end
        return [before[:seam], self._overlong_word.sub(r"\1\2", before[seam:] + text)]

    @cached_property
    def _cut(self) -> re.Pattern[str] | None:
        splitter = self.analyzer.splitter
        separators, before = splitter.separators, r"[^\r]"
        if isinstance(splitter, Characters):  # it squeezes a run of white space, so that must stay whole
            separators, before = string.whitespace + string.punctuation, r"[\w!-~]"
        if self.analyzer.strip_html or not separators:
            return None
        if self.analyzer.has_phrases:
            return self._cut_at_a_break()
        if "," in separators and self.analyzer.tokenizer != PATTERN:
            separators += _OTHER_PUNCTUATION
        if self.analyzer.sees_context:  # a blank line, a dash, `1,000` and `won't` must all stay whole
            separators, before = re.sub("[-,'`]", "", separators), r"[^\s-]"
        is_clear = f"(?<![{re.escape(_LOOKED_ACROSS)}])|(?<=[0-9A-Za-z].)(?=[0-9A-Za-z])"
        return re.compile(f"(?s)[{re.escape(separators)}](?<={before}.)(?:{is_clear})")

    def _cut_at_a_break(self) -> re.Pattern[str]:
        """Only a break that no entry has typed is sure to lie outside every phrase."""
        splitter, cuts = self.analyzer.splitter, [r"(?<=[^\s-])\r?\n\r?\n"]
        if marks := "".join(mark for mark in SENTENCE_MARKS if mark not in self.analyzer.entries.marks):
            cuts.append(rf"(?<=[{marks}])[ \n]")
        wide = "".join(mark for mark in wide_marks_that_part_words(splitter) if PLAIN_FORM[mark] in marks)
        return re.compile("|".join([*cuts, f"(?<=[{wide}])"] if wide and splitter.knows_scripts else cuts))

    @cached_property
    def _kept_at_each_end(self) -> int:
        named = (*self.analyzer.always_keep, *dict(self.analyzer.replace))
        return max([self.analyzer.max_length or 0, *map(len, named)]) + _CONTEXT

    @cached_property
    def _overlong_word(self) -> re.Pattern[str] | None:
        analyzer, splitter = self.analyzer, self.analyzer.splitter
        may_shrink = analyzer.squeeze_repeats or analyzer.strip_html or analyzer.phrases or analyzer.dictionary
        if may_shrink or not (analyzer.max_length and splitter.splits_by_character):
            return None
        tried = (c for c in map(chr, range(_END_OF_ALPHABETS)) if c.isascii() or c.lower() != c.upper())
        letters = "".join(c for c in tried if splitter.split(c * 2) == [c * 2] and analyzer.normalize([c]) != [""])
        letter, kept = f"[{re.escape(letters)}]", self._kept_at_each_end
        return re.compile(f"(?<!{letter})({letter}{{{kept}}}){letter}+({letter}{{{kept}}})")

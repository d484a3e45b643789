"""The ways to split text into words. To add one, write a class and list it in `TOKENIZERS` and in the options."""

import re
import string
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, compress, count
from operator import itemgetter, not_
from typing import ClassVar

from textvec_cli.errors import TextvecError, named
from textvec_cli.options.vectorizing import WordSettings
from textvec_cli.text.patterns import compile_pattern, unseen_by
from textvec_cli.text.scripts import PLAIN_FORM, fold_shapes, insert_spaces, may_be_unspaced, respell_inner_punctuation
from textvec_cli.text.unicode import HANGUL_FILLERS, unicode_pattern, without_invisibles

_ASCII_NON_WORD = "".join(c for c in map(chr, range(128)) if not c.isalnum() and c != "_")
_WORD_OPTIONS = (
    *("fold", "keep_apostrophes", "keep_hyphens", "drop_numbers", "squeeze_repeats", "replace", "stem"),
    *("lemmatize", "ngram_breaks", "phrases", "dictionary"),
    *("min_length", "max_length", "stop_words", "drop"),
)


#: The words of some pieces, end to end, and how many each piece has.
Split = tuple[list[str], list[int]]


class Tokenizer:
    """What the engine and the options need to know about a tokenizer."""

    #: ASCII characters that `split` never looks across, so that the engine may cut text there. Quotation marks
    #: between Cyrillic or Hebrew letters are never cut at. Space is one, unless it has to see whole documents.
    separators = string.whitespace
    #: Whether dashes and curly quotes are separators too.
    parts_at_punctuation = False
    #: Whether case and accents are changed in the whole text before it is split, as in scikit-learn.
    normalizes_first = False
    #: Whether words are put in NFC, and a word of one Han, kana or Hangul character is long enough.
    knows_scripts = False
    #: Whether a character is part of a word, or is not, whatever stands beside it. A mark may need a letter first.
    splits_by_character = False
    #: The exceptions to that: characters that stay in a word beside `a`, but not everywhere.
    context_characters = ""
    #: The marks outside ASCII that may be part of a word, though the others never are.
    marks_in_words = ""
    #: What stands between the words of an n-gram. None if `split` gives the n-grams itself.
    joiner: str | None = " "
    min_length = 1
    max_length: int | None = 1000
    ignored_options: ClassVar[tuple[str, ...]] = ("fold", "keep_apostrophes", "keep_hyphens")

    def __init__(self, settings: WordSettings) -> None:
        self.settings = settings

    @property
    def parts_at_white_space(self) -> bool:
        return set(string.whitespace) <= set(self.separators)

    def split(self, text: str) -> list[str]:
        raise NotImplementedError

    def split_each(self, pieces: list[str]) -> Split:
        """`split` for many pieces of text. No piece holds a separator, but for those quotation marks."""
        return _flat(map(self.split, pieces))

    def with_word_breaks(self, pieces: list[str]) -> str | None:
        """The first half of `split_each`, for pieces that hold a script without spaces. For others it returns None.

        It returns one line for each piece, with a space between the words.
        """
        return None

    def split_at_breaks(self, parts: list[str]) -> Split:
        """The second half, for what stands between those spaces. Unlike whole pieces, such parts repeat."""
        raise NotImplementedError

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each word of `split` starts and ends."""
        return spans_of(self.split(text), text)

    def lower(self, words: Iterable[str]) -> Iterable[str]:
        return map(str.lower, words)


class Word(Tokenizer):
    """Runs of letters, digits and `_`, with their combining marks."""

    separators = _ASCII_NON_WORD
    parts_at_punctuation = True
    knows_scripts = True
    splits_by_character = True
    context_characters = "ʼ\u20e3"  # a letter that Ukrainian uses as its apostrophe; in tweets, the cap of a keycap
    min_length = 2
    ignored_options: ClassVar[tuple[str, ...]] = ()

    def __init__(self, settings: WordSettings) -> None:
        super().__init__(settings)
        self._marks = ""  # the combining marks met so far, for which `re` has no class
        if settings.keep_apostrophes:
            self.separators, self.parts_at_punctuation = self.separators.replace("'", ""), False
        if settings.keep_hyphens:
            self.separators, self.parts_at_punctuation = self.separators.replace("-", ""), False

    def split(self, text: str) -> list[str]:
        return self.split_each([text])[0]

    def split_each(self, pieces: list[str]) -> Split:
        return self._split_lines(self._respelled("\n".join(pieces)))

    def with_word_breaks(self, pieces: list[str]) -> str | None:
        if not may_be_unspaced(text := "\n".join(pieces)):
            return None
        text, self._marks = without_invisibles(self._respelled(text), self._marks)
        return insert_spaces(text)

    def split_at_breaks(self, parts: list[str]) -> Split:
        return self._split_lines("\n".join(parts), has_breaks=True)

    def _respelled(self, text: str) -> str:
        if text.isascii():
            return text
        for filler in HANGUL_FILLERS:
            text = text.replace(filler, " ")
        return fold_shapes(text) if self.settings.fold else text

    def _split_lines(self, text: str, has_breaks: bool = False) -> Split:
        word, marks = r"\w+", ""
        links: list[str] = []
        if not text.isascii():
            text, marks = without_invisibles(text, self._marks)
            self._marks = marks  # only a hint, as another thread may replace it
            text, links = respell_inner_punctuation(text if has_breaks else insert_spaces(text))
            word = rf"\w[{marks}\w]*"
        if self.settings.keep_apostrophes:
            text, links = text.replace("’", "'"), [*links, "'"]
        if self.settings.keep_hyphens:
            text, links = text.replace("\u2010", "-").replace("\u2011", "-"), [*links, "-"]
        if links:
            word = f"{word}(?:(?:{'|'.join(links)}){word})*"
        pattern = re.compile(word)
        return _split_unless(pattern.fullmatch if marks else str.isalnum, text.split("\n"), pattern.findall)

    def lower(self, words: Iterable[str]) -> Iterable[str]:
        # Python lowers İ to i and a combining dot, which would make İzmir and izmir two terms.
        return "\n".join([*words, ""]).lower().replace("i\u0307", "i").split("\n")[:-1]


class Tweet(Word):
    """As `word`, but URLs, @names, #tags and emoji stay whole."""

    separators = string.whitespace
    parts_at_punctuation = False

    marks_in_words = "–‼⁉"  # an en dash may be in a URL, and the others are emoji
    _WIDE_MARK = f"[{''.join(sorted(set(PLAIN_FORM) - set(marks_in_words)))}]"
    _STAND_IN = HANGUL_FILLERS[2]  # a letter that is no longer in the text once that is respelled
    _KEPT_WHOLE = r"""(?x) (?=[@\#*0-9hHwW\x80-\U0010ffff]) (
        (?<!\w) (?: (?i:https?://|www\.) [^\s\p{Extended_Pictographic}\p{Regional_Indicator}]+
                    (?<![.,;:!?'"’”)\]}>])
                  | [@\#] [\p{L}\p{N}_] \w* )
        | [0-9\#*] \ufe0f? \u20e3
        | \p{Regional_Indicator}{2}
        | (?=\p{Extended_Pictographic}) \X
    )"""

    def with_word_breaks(self, pieces: list[str]) -> None:
        return None  # a #tag has to be set aside before its words are broken apart, so `split_each` does it all

    def split_each(self, pieces: list[str]) -> Split:
        # Each token to keep gives its place to a letter that is not otherwise there, and takes it back after.
        text = "\n".join(pieces)
        if not text.isascii():  # in Chinese, no space follows the full stop or the comma that ends a URL
            text = self._respelled(re.sub(self._WIDE_MARK, " ", text))
        parts = unicode_pattern(self._KEPT_WHOLE).split(text)
        words, sizes = self._split_lines(f" {self._STAND_IN} ".join(parts[::2]))
        kept = iter(parts[1::2])
        return [next(kept) if word == self._STAND_IN else word for word in words], sizes


class Sklearn(Tokenizer):
    """CountVectorizer's words. Its default pattern is this one with a minimum length of 2."""

    separators = _ASCII_NON_WORD
    parts_at_punctuation = True
    normalizes_first = True
    splits_by_character = True
    min_length = 2
    max_length = None

    _WORD = re.compile(r"\w+")

    def split(self, text: str) -> list[str]:
        return self._WORD.findall(text)

    def split_each(self, pieces: list[str]) -> Split:
        return _split_unless(str.isalnum, pieces, self._WORD.findall)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._WORD.finditer(text)]


class Whitespace(Tokenizer):
    splits_by_character = True

    def split(self, text: str) -> list[str]:
        return text.split()


class Keras(Tokenizer):
    """Keras's TextVectorization, which knows the case, punctuation and spaces of ASCII alone."""

    ignored_options: ClassVar[tuple[str, ...]] = ("fold", "keep_apostrophes", "keep_hyphens", "locale")
    splits_by_character = True

    _PUNCTUATION = string.punctuation.encode()

    def split(self, text: str) -> list[str]:
        return [word.decode() for word in text.encode().translate(None, self._PUNCTUATION).split()]

    def lower(self, words: Iterable[str]) -> Iterable[str]:
        return [word.encode().lower().decode() for word in words]


class Tm(Tokenizer):
    """R's tm, after removeNumbers and removePunctuation."""

    splits_by_character = True

    _DELETED = (string.digits + string.punctuation).encode()

    def split(self, text: str) -> list[str]:
        return text.encode().translate(None, self._DELETED).decode().split()


class Characters(Tokenizer):
    separators = ""
    normalizes_first = True
    joiner = ""
    max_length = None
    ignored_options = _WORD_OPTIONS

    _SPACES = re.compile(r"\s\s+")

    @classmethod
    def squeeze_spaces(cls, text: str) -> str:
        return cls._SPACES.sub(" ", text)

    def split(self, text: str) -> list[str]:
        return list(self.squeeze_spaces(text))


class CharactersWithinWords(Tokenizer):
    """Character n-grams of each word, which is padded with a space on both sides."""

    normalizes_first = True
    joiner = None
    max_length = None
    ignored_options = _WORD_OPTIONS

    def split(self, text: str) -> list[str]:
        ngrams: list[str] = []
        for word in text.split():
            cutter = _cutter if len(word) < _USUAL_LENGTHS else _cutter.__wrapped__
            ngrams += cutter(len(word) + 2, *self.settings.ngram_range)(f" {word} ")
        return ngrams


_USUAL_LENGTHS = 64


@lru_cache(_USUAL_LENGTHS)
def _cutter(length: int, shortest: int, longest: int) -> Callable[[str], Iterable[str]]:
    """Returns a function that cuts a string of this length into its n-grams, in one call."""
    if length <= shortest:  # a word shorter than the shortest n-gram counts once, whole
        return lambda padded: [padded]
    sizes = range(shortest, min(longest, length) + 1)
    return itemgetter(*(slice(start, start + size) for size in sizes for start in range(length - size + 1)))


class Pattern(Tokenizer):
    """The matches of `--token-pattern`."""

    normalizes_first = True
    max_length = None

    def __init__(self, settings: WordSettings) -> None:
        super().__init__(settings)
        self._pattern = compile_pattern(settings.token_pattern or "", flag := named("token_pattern"))
        if self._pattern.groups > 1:
            raise TextvecError(f"{flag} has more than one capturing group. Write the others as (?:...).")
        if self._pattern.match(""):
            raise TextvecError(f"{flag} matches the empty string. Use + in place of * or ?.")
        unseen = unseen_by(self._pattern.pattern, _ASCII_NON_WORD)
        self.separators = unseen if " " in unseen else ""  # longer pieces would seldom come twice

    def split(self, text: str) -> list[str]:
        return self._pattern.findall(text)

    def split_each(self, pieces: list[str]) -> Split:
        return _flat(map(self._pattern.findall, pieces))

    def spans(self, text: str) -> list[tuple[int, int]]:
        group = self._pattern.groups
        return [match.span(0 if match[group] is None else group) for match in self._pattern.finditer(text)]


class AsWritten(Tokenizer):
    """Finds the words of a tokenizer that normalizes first, but gives each as it was written, for the lemmatizer."""

    def __init__(self, inner: Tokenizer, normalize: Callable[[Iterable[str]], Iterable[str]]) -> None:
        super().__init__(inner.settings)
        self._inner, self._normalize = inner, normalize
        self.separators, self.parts_at_punctuation = inner.separators, inner.parts_at_punctuation
        self.min_length, self.max_length = inner.min_length, inner.max_length

    def split(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans(text)]

    def spans(self, text: str) -> list[tuple[int, int]]:
        forms = list(self._normalize(text))  # a character may become several, or none
        written_at = [*(at for at, form in enumerate(forms) for _ in form), len(text)]
        spans = self._inner.spans("".join(forms))
        return [(written_at[start], max(written_at[end], written_at[end - 1] + (end > start))) for start, end in spans]


def _flat(by_piece: Iterable[list[str]]) -> Split:
    by_piece = list(by_piece)
    return list(chain.from_iterable(by_piece)), list(map(len, by_piece))


def _split_unless(is_word: Callable[[str], object], pieces: list[str], split: Callable[[str], list[str]]) -> Split:
    """Where most pieces are a word as they stand, those are copied in runs."""
    others = list(compress(count(), map(not_, map(is_word, pieces))))
    if len(others) > len(pieces) // 3:
        return _flat(map(split, pieces))
    words: list[str] = []
    sizes, copied = [1] * len(pieces), 0
    for index in others:
        found = split(pieces[index])
        words += pieces[copied:index]
        words += found
        sizes[index], copied = len(found), index + 1
    return words + pieces[copied:], sizes


PATTERN = "pattern"  # chosen by --token-pattern, not by name
TOKENIZERS: dict[str, type[Tokenizer]] = {
    "word": Word,
    "sklearn": Sklearn,
    "tweet": Tweet,
    "whitespace": Whitespace,
    "keras": Keras,
    "tm": Tm,
    "char": Characters,
    "char_wb": CharactersWithinWords,
    PATTERN: Pattern,
}


_LONGEST_GAP = 200  # between two words of a piece
_AROUND_WORDS = string.punctuation + string.whitespace + "«»“”„‘’…—–¿¡、。，"


def spans_of(words: list[str], text: str) -> list[tuple[int, int]]:
    """The start and the end of each word. One that was respelled gets the stretch between its neighbours."""
    spans, at = [], 0
    for word in words:
        if (start := text.find(word, at, at + len(word) + _LONGEST_GAP)) >= 0:
            at = start + len(word)
        spans.append((start, at))
    end = len(text)
    for number, (start, at) in reversed(list(enumerate(spans))):
        if start < 0:
            stretch = text[at:end]
            spans[number] = (end - len(stretch.lstrip(_AROUND_WORDS)), at + len(stretch.rstrip(_AROUND_WORDS)))
        else:
            end = start
    return spans

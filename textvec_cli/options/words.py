"""The options that say what a word is."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from textvec_cli.options.declare import Options, choice, option, switch
from textvec_cli.options.frozen import Frozen

TOKENIZER_NAMES = ("word", "sklearn", "tweet", "whitespace", "keras", "tm", "char", "char_wb")


class WordSettings(Frozen):
    """The word options that a vocabulary saves as they are given. `Analyzer` inherits them.

    A file that lacks a setting gets its default, so a new setting's default has to mean "as before".
    """

    title: ClassVar[str] = "Words"
    position: ClassVar[int] = 3

    tokenizer: str = choice(TOKENIZER_NAMES, f"{', '.join(TOKENIZER_NAMES)} (default: word).", "word")
    token_pattern: str | None = option("text", "REGEX", "Words are the matches of this Python pattern.")
    lowercase: bool = switch("Keep upper and lower case apart.", True)
    fold: bool = switch("Keep ligatures, wide letters and the like apart from plain ones.", True)
    locale: str | None = option("text", "CODE", "tr or az: lowercase I to a dotless i.")
    strip_accents: bool = switch("Take accents off letters.")
    strip_html: bool = switch("Turn tags into spaces and decode entities.")
    keep_apostrophes: bool = switch("Keep won't as one word.")
    keep_hyphens: bool = switch("Keep well-known as one word.")
    drop_numbers: bool = switch("Drop words that have digits and no letter.")
    squeeze_repeats: bool = switch("Cut runs of three or more letters to two.")
    stem: str | None = option("text", "LANGUAGE", "Stem with Snowball: english, german, russian, ...")
    lemmatize: str | None = option("text", "LANGUAGE", "Use each word's dictionary form: en, german, ...")
    ngram_range: tuple[int, int] = option(
        "integer", "MIN MAX", "Terms are runs of so many words (default: 1 1).", (1, 1), values=2
    )
    ngram_breaks: bool = switch("No n-gram crosses a dropped word, a blank line or punctuation.")
    order: str = choice(("alpha", "frequency"), "Order of columns: alpha (default) or frequency.", "alpha")


class WordOptions(WordSettings, Options):
    """With the options that name a file, whose content is saved in place of its name."""

    replace: str | Mapping[str, str] | None = option(
        "input",
        "FILE",
        "Replace words; each line has the old and the new.",
        once=True,
        python_type="Path | Mapping[str, str]",
    )
    phrases: str | Iterable[str] | None = option(
        "input",
        "FILE",
        "Make each listed phrase one word, as in new_york.",
        once=True,
        python_type="Path | Iterable[str]",
    )
    dictionary: str | Mapping[str, Iterable[str]] | None = option(
        "input",
        "FILE",
        "Make a column of each category of a CSV (category,word) or a .dic.",
        once=True,
        python_type="Path | Mapping[str, Iterable[str]]",
    )

"""The versions of the libraries, and of textvec's own rules, that decide how text is split into words."""

import os
import unicodedata
from importlib.util import find_spec

lazy import icu4py
lazy import regex
lazy import Stemmer

from textvec_cli.errors import named, spelled, warn
from textvec_cli.text import lemmas
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.scripts import PLAIN_FORM, has_unspaced_text
from textvec_cli.text.unicode import HANGUL_FILLERS

#: Increase this when a change makes saved settings give different words, and name those settings in `_changed_between`.
WORD_RULES_REVISION = 3


_BEFORE_NT = """
    ain aren can couldn daren didn doesn don hadn hasn haven isn mightn mustn needn oughtn shan shouldn wasn weren won
    wouldn
"""


def library_versions(analyzer: Analyzer) -> dict[str, str]:
    return {
        "unicode": unicodedata.unidata_version,
        "icu": icu4py.icu_version,
        "stemmer": Stemmer.version(),
        "regex": _regex_version(),
        "word_rules": str(WORD_RULES_REVISION),
    } | ({} if analyzer.lemmatize is None else {"simplemma": lemmas.version()})


def warn_of_differences(
    name: str, saved: dict[str, str], current: dict[str, str], analyzer: Analyzer, terms: list[str]
) -> None:
    """Warns where another version could split or stem these terms in another way."""
    saved, current = ({"word_rules": "1"} | versions for versions in (saved, current))
    changed = [library for library, version in current.items() if saved.get(library, version) != version]
    if not changed:
        return
    text = "".join(terms)
    if "word_rules" in changed and (
        settings := _changed_between(saved["word_rules"], current["word_rules"], analyzer, text)
    ):
        warn(
            f"{name} was made with revision {saved['word_rules']} of the word rules, not {current['word_rules']}, "
            f"so a few words may come out differently under {settings}. Fit it again."
        )
    matters = {
        # A later Unicode adds characters, and leaves the case and the composition of the earlier ones as they were.
        "unicode": any(unicodedata.category(character) == "Cn" for character in set(text)),
        "icu": analyzer.splitter.knows_scripts and has_unspaced_text(text),
        "stemmer": analyzer.stem is not None,
        "simplemma": True,
        "regex": analyzer.tokenizer == "tweet" or analyzer.strip_accents,
    }
    for library in filter(matters.get, changed):
        warn(
            f"{name} was made with {library} {saved[library]}, not {current[library]}, so a few words may "
            "come out differently. Fit it again, or install that version."
        )


def _changed_between(one: str, other: str, analyzer: Analyzer, terms: str) -> str | None:
    """Returns an option of this analyzer that behaves differently in the two revisions, or None."""
    tokenizer, is_tweet = spelled(tokenizer=analyzer.tokenizer), analyzer.tokenizer == "tweet"
    has_fillers = analyzer.splitter.knows_scripts and any(filler in terms for filler in HANGUL_FILLERS)
    changes_by_revision = {
        "2": {named("strip_html"): analyzer.strip_html, tokenizer: is_tweet or has_fillers},
        "3": {
            named("dictionary"): analyzer.dictionary and (analyzer.has_phrases or _matches_half_a_word(analyzer)),
            **{named(option): getattr(analyzer, option) for option in ("phrases", "ngram_breaks", "lemmatize")},
            tokenizer: is_tweet and any(mark in terms for mark in PLAIN_FORM),
        },
    }
    if not {one, other} <= {"1", *changes_by_revision}:  # a later textvec made it
        return tokenizer
    between = (
        changes for revision, changes in changes_by_revision.items() if min(one, other) < revision <= max(one, other)
    )
    return next((option for changes in between for option, is_used in changes.items() if is_used), None)


def _matches_half_a_word(analyzer: Analyzer) -> bool:
    """Whether an entry of the dictionary matches a word such as the `won` of `won't`."""
    return any(analyzer.symbols_of(halves := _BEFORE_NT.split(), halves))


def _regex_version() -> str:
    """Returns the version of `regex`, from the name of its .dist-info folder if there is one.

    Importing `regex` or `importlib.metadata` would slow every run.
    """
    spec = find_spec("regex")
    packages = os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else ""
    for name in os.listdir(packages) if os.path.isdir(packages) else ():
        if name.startswith("regex-") and name.endswith(".dist-info"):
            return name.removeprefix("regex-").removesuffix(".dist-info")
    return str(regex.__version__)

"""The versions of the libraries, and of textvec's own rules, that decide how text is split into words."""

import os
import unicodedata
from importlib.util import find_spec

from textvec_cli.errors import warn
from textvec_cli.text import lemmas
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.segmentation import has_unspaced_text
from textvec_cli.text.unicode import HANGUL_FILLERS

#: Increase this when a change makes saved settings give different words, and name those settings in `_changed_since`.
WORD_RULES_REVISION = 2


def library_versions(analyzer: Analyzer) -> dict[str, str]:
    import icu4py
    import Stemmer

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
    revisions = {saved["word_rules"], current["word_rules"]}
    if "word_rules" in changed and (settings := _changed_since(revisions, analyzer, text)):
        warn(
            f"{name} was made with revision {saved['word_rules']} of the word rules, not {current['word_rules']}, "
            f"so a few words may come out differently under {settings}. Fit it again."
        )
    matters = {
        "unicode": not text.isascii(),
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


def _changed_since(revisions: set[str], analyzer: Analyzer, terms: str) -> str | None:
    """Returns the option of this analyzer that behaves differently in the two revisions, or None."""
    has_fillers = analyzer.splitter.knows_scripts and any(filler in terms for filler in HANGUL_FILLERS)
    if analyzer.strip_html:
        return "--strip-html"
    if revisions != {"1", "2"} or analyzer.tokenizer == "tweet" or has_fillers:
        return f"--tokenizer {analyzer.tokenizer}"
    return None


def _regex_version() -> str:
    """Returns the version of `regex`, from the name of its .dist-info folder if there is one.

    Importing `regex` or `importlib.metadata` would slow every run.
    """
    spec = find_spec("regex")
    packages = os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else ""
    for name in os.listdir(packages) if os.path.isdir(packages) else ():
        if name.startswith("regex-") and name.endswith(".dist-info"):
            return name.removeprefix("regex-").removesuffix(".dist-info")
    import regex

    return str(regex.__version__)

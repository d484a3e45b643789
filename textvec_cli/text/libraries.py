"""The versions of the libraries that decide what a word is."""

import unicodedata

from textvec_cli.errors import warn
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.segmentation import has_unspaced_text


def library_versions() -> dict[str, str]:
    import icu4py
    import Stemmer

    return {"unicode": unicodedata.unidata_version, "icu": icu4py.icu_version, "stemmer": Stemmer.version()}


def warn_of_differences(
    name: str, saved: dict[str, str], current: dict[str, str], analyzer: Analyzer, terms: list[str]
) -> None:
    """Warns where another version of a library could split or stem these terms in another way."""
    changed = [library for library, version in current.items() if saved.get(library, version) != version]
    if not changed:
        return
    text = "".join(terms)
    matters = {
        "unicode": not text.isascii(),
        "icu": analyzer.splitter.knows_scripts and has_unspaced_text(text),
        "stemmer": analyzer.stem is not None,
    }
    for library in filter(matters.get, changed):
        warn(
            f"{name} was made with {library} {saved[library]}, not {current[library]}, so a few words may "
            "come out differently. Fit it again, or install that version."
        )

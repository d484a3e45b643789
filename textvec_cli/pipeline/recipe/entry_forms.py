"""From the entries of `--phrases` and `--dictionary`, as people write them, to an analyzer's words."""

import re
from collections.abc import Iterable, Mapping

from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError, named, some, warn
from textvec_cli.pipeline.recipe.dictionary_files import read_dictionary
from textvec_cli.pipeline.recipe.word_lists import NAMES_OF_ENTRIES, Row, entries_of_table, lines_of, table_rows
from textvec_cli.text.analyzer import Analyzer, Item
from textvec_cli.text.breaks import without_marks
from textvec_cli.text.entries import as_mark
from textvec_cli.text.lists import as_entry, loses_characters, split_wildcard
from textvec_cli.text.unicode import compose, folded

_PLAIN_PHRASE = re.compile(r"[a-z]+( [a-z]+)*")


def phrases_of(analyzer: Analyzer, given: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(given, str):
        rows = [(f"{given}:{number}", cells) for number, cells in _rows(Source(given))]
    else:
        rows = [(named("phrases"), [phrase]) for phrase in given]
    phrases = set()
    for place, (phrase, *others) in rows:
        if others:
            raise TextvecError(
                f"{place}: a line holds one phrase, and this has {len(others) + 1} cells. Remove the rest."
            )
        if any(split_wildcard(word)[1] for word in phrase.split()):
            raise TextvecError(
                f"{place}: a phrase cannot hold a wildcard. Write each form, or use {named('dictionary')}."
            )
        text = re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", phrase.replace(r"\*", "*"))
        items = _without_full_stops_at_the_ends(_items(analyzer, text))
        if sum(not item.is_mark for item in items) < 2:
            raise TextvecError(
                f"{place}: {phrase} is not two or more words of the {analyzer.tokenizer} tokenizer, with no symbol "
                "among them. Mend the line, or remove it."
            )
        phrases.add(" ".join(as_entry(item.text) for item in items))
    if not phrases:
        raise TextvecError(f"{named('phrases')} has no phrase. Give one a line, as `textvec phrases` writes them.")
    return tuple(sorted(phrases))


def dictionary_of(
    analyzer: Analyzer, given: str | Mapping[str, Iterable[str]]
) -> tuple[tuple[tuple[str, tuple[str, ...]], ...], list[str]]:
    """Returns each category with its entries, and the entries that can never match."""
    written = read_dictionary(Source(given)) if isinstance(given, str) else list(given.items())
    if not written or not all(name.strip() == name != "" for name, _ in written):
        raise TextvecError(f"{named('dictionary')} has no category, or a blank one. Give each entry a category.")
    forms_of = {entry: entry_forms(analyzer, entry) for _, entries in written for entry in entries}
    warn_of_literal_stars(entry for entry, forms in forms_of.items() if forms)
    categories: dict[str, tuple[str, set[str]]] = {}  # `Blame` and `blame` are one, with the first spelling
    for name, entries in written:
        _, forms = categories.setdefault(folded(name), (compose(name), set()))
        forms.update(form for entry in entries for form in forms_of[entry])
    unmatchable = [entry for entry, forms in forms_of.items() if not forms]
    return tuple((name, tuple(sorted(forms))) for name, forms in categories.values()), unmatchable


def warn_of_literal_stars(entries: Iterable[str]) -> None:
    if starred := [each for each in entries if re.search(r"[^\\*]\*$", each) and not split_wildcard(each)[1]]:
        warn(f"A * is a wildcard only after a letter or a digit, so it stands for itself in: {some(starred)}")


def entry_forms(analyzer: Analyzer, entry: str) -> list[str]:
    """Returns the entry as `Entries` takes it, and then with its words in their base forms, if those differ.

    The list is empty if the entry can never match.
    """
    if _is_plain(analyzer, entry) and not analyzer.has_base_forms:
        return [entry]
    items: list[Item] = []
    parts = list(map(split_wildcard, entry.split()))
    if len(parts) > 1 and not _items(analyzer, " ".join(text for text, _ in parts)):
        return []
    for text, is_wildcard in parts:
        found = _items(analyzer, text, may_lack_words=len(parts) > 1)
        items += [item._replace(text=as_entry(item.text)) for item in found]
        if is_wildcard and found:
            items[-1] = items[-1]._replace(text=items[-1].text + "*")
    items = _without_full_stops_at_the_ends(items)
    texts = [item.text for item in items]
    base_forms = analyzer.base_forms(texts, [item.written for item in items], are_typed=True)
    base_forms = [
        text if "*" in text or item.is_mark else form for item, text, form in zip(items, texts, base_forms, strict=True)
    ]
    return list(dict.fromkeys([" ".join(texts), " ".join(base_forms)])) if items else []


def _is_plain(analyzer: Analyzer, text: str) -> bool:
    """Whether the text's words are normalized as they stand. That is true of nearly every entry."""
    return bool(_PLAIN_PHRASE.fullmatch(text)) and not (
        analyzer.token_pattern or analyzer.replace or analyzer.squeeze_repeats
    )


def _items(analyzer: Analyzer, text: str, may_lack_words: bool = False) -> list[Item]:
    """The words and marks of a text, or none if the tokenizer would lose a symbol of it, as it would of `C++`."""
    if _is_plain(analyzer, text):
        return [Item(word, word) for word in text.split()]
    if loses_characters(analyzer, text) and loses_characters(analyzer, without_marks(text)):
        return []
    items = analyzer.words_and_marks(text)
    if not may_lack_words and re.search(r"\w-$|^-\w", text):  # the hyphen of `anti-` is no dash
        items = [item for at, item in enumerate(items) if 0 < at < len(items) - 1 or item.text != as_mark("-")]
    return items if may_lack_words or not all(item.is_mark for item in items) else []


def _without_full_stops_at_the_ends(items: list[Item]) -> list[Item]:
    """`Dr.` matches `Dr` too, as it does in any list."""
    kept = [at for at, item in enumerate(items) if not (item.is_mark and item.text == as_mark("."))]
    return items[kept[0] : kept[-1] + 1] if kept else []


def _rows(source: Source) -> list[Row]:
    """Reads a file of phrases, without its header. Only in a .csv or a .tsv are the lines split into cells."""
    if (rows := entries_of_table(source)) is not None:
        return rows
    lines = lines_of(source)
    if source.suffix in (".csv", ".tsv"):
        return list(table_rows(source, lines))
    rows = [Row(number, [line]) for number, line in enumerate(lines, 1) if line]
    return rows[1:] if rows and rows[0].cells[0].lower() in NAMES_OF_ENTRIES else rows

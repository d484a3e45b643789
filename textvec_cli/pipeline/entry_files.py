"""Reading `--phrases` and `--dictionary`, and turning their entries into an analyzer's words."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping

from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError, some, warn
from textvec_cli.pipeline.word_lists import lines_of
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.breaks import stretches
from textvec_cli.text.lists import as_entry, loses_characters, split_wildcard
from textvec_cli.text.unicode import compose

_NAMES_OF_CATEGORIES = {"category", "categories", "key", "label", "topic", "sentiment", "class"}
_NAMES_OF_ENTRIES = {"entry", "entries", "word", "words", "term", "terms", "phrase", "phrases", "pattern", "value"}
_PLAIN_PHRASE = re.compile(r"[a-z]+( [a-z]+)*")


def phrases_of(analyzer: Analyzer, given: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(given, str):
        rows = [(f"{given}:{number}", cells) for number, cells in _rows(Source(given))]
        rows = rows[1:] if rows and " ".join(rows[0][1]).lower() in _NAMES_OF_ENTRIES else rows
    else:
        rows = [("--phrases", [phrase]) for phrase in given]
    phrases = set()
    for place, (phrase, *others) in rows:
        if others:
            raise TextvecError(
                f"{place}: a line holds one phrase, and this has {len(others) + 1} cells. Remove the rest."
            )
        if any(split_wildcard(word)[1] for word in phrase.split()):
            raise TextvecError(f"{place}: a phrase cannot hold a wildcard. Write each form, or use --dictionary.")
        text = phrase.replace(r"\*", "*")
        words = _words(analyzer, re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", text))
        if len(words) < 2:
            raise TextvecError(
                f"{place}: {phrase} is not two or more words of the {analyzer.tokenizer} tokenizer, with no break or "
                "symbol among them. Mend the line, or remove it."
            )
        phrases.add(" ".join(map(as_entry, words)))
    if not phrases:
        raise TextvecError("--phrases has no phrase. Give one a line, as `textvec phrases` writes them.")
    return tuple(sorted(phrases))


def dictionary_of(
    analyzer: Analyzer, given: str | Mapping[str, Iterable[str]]
) -> tuple[tuple[tuple[str, tuple[str, ...]], ...], list[str]]:
    """Each category with its entries, and the entries that can never match."""
    written = _read_dictionary(Source(given)) if isinstance(given, str) else given
    if not written or not all(name.strip() == name != "" for name in written):
        raise TextvecError("--dictionary has no category, or a blank one. Give lines of category,entry.")
    meaning = {entry: entry_words(analyzer, entry) for entries in written.values() for entry in entries}
    warn_of_literal_stars(entry for entry, words in meaning.items() if words)
    categories = tuple(
        (name, tuple(sorted({meaning[each] for each in entries} - {""}))) for name, entries in written.items()
    )
    return categories, [entry for entry, words in meaning.items() if not words]


def warn_of_literal_stars(entries: Iterable[str]) -> None:
    if starred := [each for each in entries if re.search(r"[^\\*]\*$", each) and not split_wildcard(each)[1]]:
        warn(f"A * is a wildcard only after a letter or a digit, so it stands for itself in: {some(starred)}")


def _words(analyzer: Analyzer, text: str) -> list[str]:
    """The words of a text that could match: one with no break in it, and no symbol that the tokenizer would lose."""
    if _PLAIN_PHRASE.fullmatch(text) and not (analyzer.token_pattern or analyzer.replace or analyzer.squeeze_repeats):
        return text.split()  # nearly every entry
    parts = [part for part in stretches(analyzer.clean(text), analyzer.splitter) if analyzer.splitter.split(part)]
    return [] if len(parts) > 1 or loses_characters(analyzer, re.sub("[-,]", " ", text)) else analyzer.words(text)


def entry_words(analyzer: Analyzer, entry: str) -> str:
    """An entry as `Entries` takes it, with its words in their base forms. It is empty if it can never match."""
    words: list[str] = []
    parts = list(map(split_wildcard, entry.split()))
    if len(parts) > 1 and not _words(analyzer, " ".join(text for text, _ in parts)):
        return ""
    for text, is_wildcard in parts:
        found = _words(analyzer, text)
        if is_wildcard and found:
            words += [*map(as_entry, analyzer.stems(found[:-1])), as_entry(found[-1]) + "*"]
        else:
            words += map(as_entry, analyzer.stems(found))
    return " ".join(words)


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The filled cells of each line, after its number. Only a table's name makes a comma part cells."""
    lines = lines_of(source)
    is_table = source.suffix in (".csv", ".tsv")
    yield from _cells(source, lines) if is_table else ((at, [line]) for at, line in enumerate(lines, 1) if line)


def _cells(source: Source, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    delimiter = re.search("[,;\t]", re.sub('"[^"]*"', "", next(filter(None, lines), "")))
    dialect = csv.reader([], delimiter=delimiter[0] if delimiter else ",", strict=True, skipinitialspace=True).dialect
    for number, line in enumerate(lines, 1):
        try:
            [cells] = csv.reader([line], dialect) if '"' in line else [line.split(dialect.delimiter)]
        except csv.Error as error:
            raise TextvecError(f"{source}:{number}: its quotes do not pair up ({error}). Mend the line.") from error
        if any(cells := [cell.strip() for cell in cells]) and not line.startswith("sep="):
            yield number, cells[: max(at for at, cell in enumerate(cells) if cell) + 1]


def _read_dictionary(source: Source) -> dict[str, list[str]]:
    lines = lines_of(source)
    if next(filter(None, lines), "") == "%":
        return _read_liwc(source, lines)
    rows = list(_cells(source, lines))
    # Rows of one cell above a header are its titles. Without a header, a row is a category and an entry.
    titles = next((at for at, (_, cells) in enumerate(rows) if len(cells) > 1), 0)
    header = [cell.lower() for _, cells in rows[titles : titles + 1] for cell in cells]
    named = [
        at for names in (_NAMES_OF_CATEGORIES, _NAMES_OF_ENTRIES) for at in range(len(header)) if header[at] in names
    ]
    has_header = len(named) == 2 and header[named[0]] in _NAMES_OF_CATEGORIES and header[named[1]] in _NAMES_OF_ENTRIES
    columns, width = (named, len(header)) if has_header else ([0, 1], 2)
    entries: dict[str, list[str]] = {}
    for number, cells in rows[titles:] if has_header else rows:
        if not max(columns) < len(cells) <= width or not all(cells[at] for at in columns):
            raise TextvecError(f"{source}:{number}: a line needs a category and an entry, as in: money,econom*")
        if not (has_header and [cell.lower() for cell in cells] == header):
            entries.setdefault(compose(cells[columns[0]]), []).append(cells[columns[1]])
    return entries


def _read_liwc(source: Source, lines: list[str]) -> dict[str, list[str]]:
    """Between two lines of %, a number and a name for each category. After them, each entry with its numbers."""
    name_of: dict[int, str] = {}
    entries: dict[str, list[str]] = {}
    fences = 0
    for number, line in enumerate(lines, 1):
        if line == "%" and fences < 2:
            fences += 1
        elif line and fences == 1:
            if not (match := re.fullmatch(r"([0-9]{1,9})\s+(\S.*)", line)) or int(match[1]) in name_of:
                raise TextvecError(
                    f"{source}:{number}: a category needs a number of its own and a name, as in: 1 money"
                )
            name_of[int(match[1])] = match[2]
            entries.setdefault(match[2], [])
        elif line:
            entry, *codes = line.split("\t" if "\t" in line else None)
            while codes and "\t" not in line and not codes[0].isdecimal():
                entry += " " + codes.pop(0)
            codes = " ".join(codes).split()
            if not codes or not all(code.isdecimal() and len(code) < 10 and int(code) in name_of for code in codes):
                raise TextvecError(f"{source}:{number}: an entry needs the numbers of listed categories, as in: cash 1")
            for code in codes:
                entries[name_of[int(code)]].append(entry)
    if fences < 2:
        raise TextvecError(f"{source}:{len(lines)}: the list of categories has no end. Close it with a line of %.")
    return entries

"""What `--vocab` takes: a textvec file, a word list, or scikit-learn's mapping from term to column."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import dropwhile
from typing import Any

from textvec_cli.corpus.formats import FORMAT_BY_SUFFIX
from textvec_cli.corpus.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.sequences import RESERVED_IDS
from textvec_cli.model.tally import Tally
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.pipeline.inputs import kind_of, load_vocabulary, warn_of_other_libraries
from textvec_cli.pipeline.settings import COLUMN_FILTERS, TEXT, WORD_FILTERS, Settings
from textvec_cli.pipeline.text_options import build_analyzer, warn_of_unmatchable
from textvec_cli.pipeline.word_lists import lines_of
from textvec_cli.storage.vocabulary_file import loading, parse_json, vocabulary_from_json
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.libraries import library_versions
from textvec_cli.text.lists import loses_characters, term_of


def given_vocabulary(settings: Settings) -> Vocabulary:
    given, name = settings["vocab"], "vocab"
    if isinstance(given, str):
        source = Source(given)
        given, name = _read(source), str(source)
        if isinstance(given, Vocabulary):
            settings.without((*TEXT, *WORD_FILTERS), f"with --vocab: {name} brings its own settings")
            settings.without(COLUMN_FILTERS, f"with --vocab; `textvec filter` narrows {name}")
            warn_of_other_libraries(given, source)
            return given
    settings = settings.without([*COLUMN_FILTERS, "order"], f"with --vocab: {name} fixes the columns")
    analyzer = build_analyzer(settings)
    entries = _in_column_order(given, name) if isinstance(given, Mapping) else _listed(given, name, settings)
    # A mapping holds finished terms. A list holds words as people write them.
    terms = entries if isinstance(given, Mapping) else [_term_of_entry(analyzer, entry) for entry in entries]
    if not terms:
        raise TextvecError(f"{name} is empty. --vocab needs a vocabulary, a matrix or a list of a word a line.")
    _refuse_repeats(entries, terms, name)
    if analyzer.splitter.joiner == " " and not (analyzer.stem and isinstance(given, Mapping)):
        pairs = zip(entries, terms, strict=True)
        warn_of_unmatchable(name, [entry for entry, term in pairs if term not in analyzer.terms(entry)])
    return Vocabulary(analyzer, terms, Tally.zeros(len(terms)), 0, 0, libraries=library_versions())


def _term_of_entry(analyzer: Analyzer, entry: str) -> str:
    """`C++` keeps its column, which stays empty. It must not count `c`."""
    return entry if loses_characters(analyzer, entry) else term_of(analyzer, entry)


def _read(source: Source) -> Vocabulary | Sequence[str] | Mapping[str, Any]:
    if source.is_folder or kind_of(source) != "corpus" or source.suffix in FORMAT_BY_SUFFIX.keys() - {".json"}:
        return load_vocabulary(source)
    if source.suffix != ".json" and not source.head().lstrip().startswith(b'{"'):
        return list(filter(None, lines_of(source)))
    with loading(str(source)):
        data = parse_json(source.read())
        if isinstance(data, dict):
            return vocabulary_from_json(data) if isinstance(data.get("format"), str) else data
        if isinstance(data, list) and all(isinstance(word, str) for word in data):
            return data
        raise TextvecError('it is neither a list of words nor a mapping such as {"dog": 0, "man": 1}.')


def _listed(given: Iterable[Any], name: str, settings: Settings) -> list[str]:
    entries = sorted(given) if isinstance(given, Set) else list(given)
    if not all(isinstance(entry, str) for entry in entries):
        raise TextvecError(f"{name} must hold strings.")
    # A list saved from Keras starts with the reserved ids, which sequences have anyway.
    return list(dropwhile(("", *RESERVED_IDS).__contains__, entries)) if settings["sequence"] else entries


def _in_column_order(column_of: Mapping[str, Any], name: str) -> list[str]:
    columns = list(column_of.values())
    if not all(hasattr(column, "__index__") for column in columns) or sorted(columns) != list(range(len(columns))):
        raise TextvecError(f"{name}: the columns must be the numbers from 0 to {len(columns) - 1}, each once.")
    return sorted(column_of, key=column_of.__getitem__)


def _refuse_repeats(entries: list[str], terms: list[str], name: str) -> None:
    first_entry: dict[str, int] = {}
    for number, term in enumerate(terms):
        if (first := first_entry.setdefault(term, number)) != number:
            raise TextvecError(
                f"{name}: entries {first + 1} and {number + 1} ({entries[first]}, {entries[number]}) "
                f"are both the term {term}. A term has one column, so remove one."
            )

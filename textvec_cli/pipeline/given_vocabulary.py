"""What `--vocab` takes: a textvec file, a word list, or scikit-learn's mapping from term to column."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import compress, dropwhile
from operator import ne
from typing import Any

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.formats import FORMAT_BY_SUFFIX
from textvec_cli.errors import TextvecError
from textvec_cli.model.sequences import RESERVED_IDS
from textvec_cli.model.strings import has_repeats
from textvec_cli.model.tally import Tally
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.options.declare import names_of
from textvec_cli.options.rules import ColumnRules, WordRules
from textvec_cli.options.vectorizing import MatrixOptions
from textvec_cli.options.words import WordOptions
from textvec_cli.pipeline.build_analyzer import build_analyzer, warn_of_unmatchable
from textvec_cli.pipeline.word_lists import lines_of
from textvec_cli.storage.saved_files import kind_of, load_vocabulary, warn_of_other_libraries
from textvec_cli.storage.schema import loading, parse_json
from textvec_cli.storage.vocabulary_file import vocabulary_from_json
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.libraries import library_versions
from textvec_cli.text.lists import loses_characters, single_terms, term_of

_ON_COLUMNS = (*names_of(ColumnRules), "rank_by")


def given_vocabulary(options: MatrixOptions) -> Vocabulary:
    given, name = options.vocab, "vocab"
    if isinstance(given, str):
        source = Source(given)
        given, name = _read(source), str(source)
        if isinstance(given, Vocabulary):
            options.without(names_of(WordOptions, WordRules), f"with --vocab: {name} brings its own settings")
            options.without(_ON_COLUMNS, f"with --vocab; `textvec filter` narrows {name}")
            warn_of_other_libraries(given, source)
            return given
    options = options.without([*_ON_COLUMNS, "order", "dictionary"], f"with --vocab: {name} fixes the columns")
    analyzer = build_analyzer(options)
    entries = _in_column_order(given, name) if isinstance(given, Mapping) else _listed(given, name, options)
    # A mapping holds finished terms. A list holds words as people write them.
    single, _ = single_terms(analyzer, entries)
    terms = entries
    if not isinstance(given, Mapping):
        terms = [term or _term_of_entry(analyzer, entry) for entry, term in zip(entries, single, strict=True)]
    if not terms:
        raise TextvecError(f"{name} is empty. --vocab needs a vocabulary, a matrix or a list of a word a line.")
    _refuse_repeats(entries, terms, name)
    if analyzer.splitter.joiner == " " and not (analyzer.has_base_forms and isinstance(given, Mapping)):
        pairs = compress(zip(entries, terms, strict=True), map(ne, terms, single))
        warn_of_unmatchable(name, [entry for entry, term in pairs if term not in analyzer.terms(entry)])
    return Vocabulary(analyzer, terms, Tally.zeros(len(terms)), 0, 0, libraries=library_versions(analyzer))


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


def _listed(given: Iterable[Any], name: str, options: MatrixOptions) -> list[str]:
    entries = sorted(given) if isinstance(given, Set) else list(given)
    if not all(isinstance(entry, str) for entry in entries):
        raise TextvecError(f"{name} must hold strings.")
    # A list saved from Keras starts with the reserved ids, which sequences have anyway.
    return list(dropwhile(("", *RESERVED_IDS).__contains__, entries)) if options.sequence else entries


def _in_column_order(column_of: Mapping[str, Any], name: str) -> list[str]:
    columns = list(column_of.values())
    if not all(hasattr(column, "__index__") for column in columns) or sorted(columns) != list(range(len(columns))):
        raise TextvecError(f"{name}: the columns must be the numbers from 0 to {len(columns) - 1}, each once.")
    return sorted(column_of, key=column_of.__getitem__)


def _refuse_repeats(entries: list[str], terms: list[str], name: str) -> None:
    if not has_repeats(terms):
        return
    first_entry: dict[str, int] = {}
    for number, term in enumerate(terms):
        if (first := first_entry.setdefault(term, number)) != number:
            raise TextvecError(
                f"{name}: entries {first + 1} and {number + 1} ({entries[first]}, {entries[number]}) "
                f"are both the term {term}. A term has one column, so remove one."
            )

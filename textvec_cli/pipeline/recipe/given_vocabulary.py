"""What `--vocab` takes: a textvec file, a word list, or scikit-learn's mapping from term to column."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from itertools import compress, dropwhile
from operator import ne
from typing import Any

from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError, in_python, named, spelled
from textvec_cli.model.selection import narrow
from textvec_cli.model.sequences import RESERVED_IDS
from textvec_cli.model.strings import has_repeats
from textvec_cli.model.tally import Tally
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.options.declare import names_of
from textvec_cli.options.reading import FORMAT_BY_SUFFIX
from textvec_cli.options.vectorizing import ColumnRules, MatrixOptions, WordOptions, WordRules, WordSettings
from textvec_cli.pipeline.recipe.build_analyzer import build_analyzer, warn_of_unmatchable
from textvec_cli.pipeline.recipe.build_rules import column_rules
from textvec_cli.pipeline.recipe.word_lists import lines_of
from textvec_cli.storage.loading import kind_of, load_vocabulary, warn_of_other_libraries
from textvec_cli.storage.replacing import VOCABULARY_ENDING, describes
from textvec_cli.storage.schema import loading, parse_json
from textvec_cli.storage.vocabulary_file import vocabulary_from_json
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.library_versions import library_versions
from textvec_cli.text.lists import loses_characters, single_terms, term_of


def given_vocabulary(options: MatrixOptions) -> Vocabulary:
    given, name, source = options.vocab, "vocab", None
    if isinstance(given, str):
        source = Source(given)
        given, name = read_columns(source), str(source)
    if isinstance(given, Vocabulary):
        _refuse_other_word_options(options, given, name)
        advice = _how_to_narrow(options, given, source) if _typed_rules(options) else ""
        _without_column_rules(options, name, advice)
        return given
    advice = ""
    if _typed_rules(options) and not options.only and (source is None or _is_a_word_list(source)):
        advice = f"Or give the list to {named('only')} in place of {named('vocab')}, and the rules apply to its words."
    options = _without_column_rules(options, name, advice).without(["order", "dictionary"], _fixes_the_columns(name))
    analyzer = build_analyzer(options)
    entries = _in_column_order(given, name) if isinstance(given, Mapping) else _listed(given, name, options)
    # A mapping holds finished terms. A list holds words as people write them.
    single, _ = single_terms(analyzer, entries)
    terms = entries
    if not isinstance(given, Mapping):
        terms = [term or _term_of_entry(analyzer, entry) for entry, term in zip(entries, single, strict=True)]
    if not terms:
        raise TextvecError(
            f"{name} is empty. {named('vocab')} needs a vocabulary, a matrix or a list of a word a line."
        )
    _refuse_repeats(entries, terms, name)
    if analyzer.splitter.joiner == " " and not (analyzer.has_base_forms and isinstance(given, Mapping)):
        pairs = compress(zip(entries, terms, strict=True), map(ne, terms, single))
        warn_of_unmatchable(name, [entry for entry, term in pairs if term not in analyzer.terms(entry)])
    return Vocabulary(analyzer, terms, Tally.zeros(len(terms)), 0, 0, libraries=library_versions(analyzer))


def _refuse_other_word_options(options: MatrixOptions, saved: Vocabulary, name: str) -> None:
    reason = f"with {named('vocab')}: {name} brings its own settings"
    settings = (*names_of(WordSettings), "min_length", "max_length")
    the_same = [each for each in settings if getattr(options, each) == getattr(saved.analyzer, each)]
    options.ignoring(the_same, reason).without(names_of(WordOptions, WordRules), reason)


def _fixes_the_columns(name: str) -> str:
    return f"with {named('vocab')}: {name} fixes the columns"


def _without_column_rules(options: MatrixOptions, name: str, advice: str) -> MatrixOptions:
    reason = _fixes_the_columns(name)
    return options.without(names_of(ColumnRules), reason, advice).ignoring(["rank_by"], reason)


def _typed_rules(options: MatrixOptions) -> dict[str, Any]:
    """The column rules that were typed, as `spelled` takes them."""
    values = {name: getattr(options, name) for name in filter(options.is_typed, names_of(ColumnRules))}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def _how_to_narrow(options: MatrixOptions, saved: Vocabulary, source: Source | None) -> str:
    """Advice on applying column rules to a saved vocabulary. It names `filter` only where that will succeed."""
    if saved.analyzer.dictionary:
        return "A dictionary has a column for every category."
    path = None if source is None or in_python.get() else _file_that_filter_takes(saved, source)
    if path is not None:
        with suppress(TextvecError):
            narrow(saved, column_rules(options, saved.analyzer))
            rules = _typed_rules(options) | ({"rank_by": options.rank_by} if options.is_typed("rank_by") else {})
            stem = os.path.splitext(os.path.basename(path))[0].removesuffix(".vocab")
            output = f"{stem}-filtered{'.npz' if kind_of(Source(path)) == 'matrix' else VOCABULARY_ENDING}"
            command = f"textvec filter {shlex.quote(path)} {spelled(**rules)} -o {shlex.quote(output)}"
            return f"To narrow the vocabulary, run `{command}`, and then use {spelled(vocab=output)}."
    return f"To apply it, fit a new vocabulary on the training texts, with this option and without {named('vocab')}."


def _file_that_filter_takes(saved: Vocabulary, source: Source) -> str | None:
    """Returns a path that `filter` can narrow, or None. For a weighted matrix, that is the vocabulary beside it."""
    if not os.path.isfile(source.path):  # a pipe cannot be read again
        return None
    if kind_of(source) != "matrix" or saved.weighting is None or saved.weighting.is_plain_counts:
        return source.path
    beside = os.path.splitext(source.path)[0] + VOCABULARY_ENDING
    return beside if os.path.isfile(beside) and describes(beside, saved) else None


def _term_of_entry(analyzer: Analyzer, entry: str) -> str:
    """Returns a list entry's term. `C++` stays as it is and gets an empty column, so that it does not count `c`."""
    return entry if loses_characters(analyzer, entry) else term_of(analyzer, entry)


def read_columns(source: Source) -> Vocabulary | Sequence[str] | Mapping[str, Any]:
    """The content of a file that is given as `vocab`."""
    content = _read(source)
    if isinstance(content, Vocabulary):
        warn_of_other_libraries(content, source)
    return content


def _is_a_word_list(source: Source) -> bool:
    return source.suffix != ".json" and not source.head().lstrip().startswith(b'{"')


def _read(source: Source) -> Vocabulary | Sequence[str] | Mapping[str, Any]:
    if source.is_folder or kind_of(source) != "corpus" or source.suffix in FORMAT_BY_SUFFIX.keys() - {".json"}:
        return load_vocabulary(source)
    if _is_a_word_list(source):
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

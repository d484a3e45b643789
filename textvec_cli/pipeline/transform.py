"""From a scan and a vocabulary to a matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import repeat
from typing import cast

import numpy as np

from textvec_cli.counting.ngrams import NgramColumns
from textvec_cli.counting.words import Words
from textvec_cli.errors import plural, some, warn
from textvec_cli.model import sequences
from textvec_cli.model.arrays import Array, offsets_of, row_sums
from textvec_cli.model.columns import among
from textvec_cli.model.matrix import NO_LABEL, Matrix, NamedRows, RowNames
from textvec_cli.model.rows import IGNORED, UNKNOWN, Rows, project
from textvec_cli.model.strings import unpack
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weigher, Weighting
from textvec_cli.pipeline.runner import Runner
from textvec_cli.pipeline.scan import Block, Part, Scan, passage_in
from textvec_cli.storage.spool import discard


def transform(scan: Scan, vocabulary: Vocabulary, weighting: Weighting, runner: Runner) -> Matrix:
    """This uses the scan up."""
    if weighting.sequence:
        weighting.require_room_for(len(vocabulary.terms) + 1 if weighting.sequence_as == "ids" else 1)
        shape = (scan.documents, weighting.sequence)
        sequences.require_dense_fits(shape, np.dtype(weighting.dtype).itemsize, "Shorten --sequence.")
    seen = slice(len(scan.words))  # looking the terms up may add words
    columns = _columns(scan.words, vocabulary, vocabulary.weigher(weighting))
    eligible_words = int(scan.tally.tf[seen].sum(where=columns.of_word[seen] != IGNORED))
    label_names = _label_names(scan, vocabulary)
    label_codes = {name: code for code, name in enumerate(label_names)}
    labelled_parts = ((part, [label_codes[name] for name in part.labels]) for part in scan.parts)
    shared = runner.share(columns), runner.share(scan.words.ids_by_lexicon)
    blocks: list[NamedRows] = []
    for part, rows in zip(scan.parts, runner.map(_finish_part, labelled_parts, *shared), strict=True):
        blocks.append(rows)
        runner.progress("Building rows", len(blocks), scan.parts.__len__)
        for block in part.blocks:
            discard(block.counted)
    return Matrix(
        replace(vocabulary, weighting=weighting, label_names=vocabulary.label_names or label_names),
        weighting,
        blocks,
        eligible_words,
        label_names,
        skipped=scan.notes.counts["broken"],
        skipped_places=scan.notes.broken,
    )


@dataclass
class _Columns:
    of_word: Array  # by word id, with IGNORED at the end for the dropped words' id of -1
    of_ngrams: NgramColumns | None
    longest: int
    weigher: Weigher


def _columns(words: Words, vocabulary: Vocabulary, weigher: Weigher) -> _Columns:
    analyzer, terms = vocabulary.analyzer, vocabulary.terms
    ngrams = None
    if analyzer.joins_words:
        if analyzer.splitter.joiner:
            sizes = np.fromiter(map(str.count, terms, repeat(" ")), np.int64, len(terms)) + 1
            ids = words.ids(terms, are_ngrams=True)
        else:
            sizes, ids = np.fromiter(map(len, terms), np.int64, len(terms)), words.ids(list("".join(terms)))
        ngrams = NgramColumns(ids, sizes, analyzer.ngram_sizes, len(words))
        known = ids[offsets_of(sizes)[:-1][sizes == 1]]
    else:
        known = words.ids(terms)
    # Without a word list, `Vocabulary.unknown` is all or none, and no word has to be spelled out.
    of_word = np.full(len(words) + 1, UNKNOWN if analyzer.has_single_words else IGNORED, np.int32)
    if vocabulary.word_lists:
        spelled = unpack(words.spell())
        of_word[:-1][among(spelled, vocabulary.listed(spelled))] = IGNORED
    of_word[known] = np.arange(len(known))
    of_word[-1] = IGNORED
    return _Columns(of_word, ngrams, analyzer.ngram_sizes[-1], weigher)


def _finish_part(labelled: tuple[Part, list[int]], columns: _Columns, ids_by_lexicon: Mapping[str, Array]) -> NamedRows:
    part, label_codes = labelled
    names = cast(RowNames, part.blocks[-1].counted.names)
    labels = np.array([*label_codes, NO_LABEL], np.int32)[names.labels]
    return NamedRows.of(_rows_of_part(part, columns, ids_by_lexicon), replace(names, labels=labels))


def _rows_of_part(part: Part, columns: _Columns, ids_by_lexicon: Mapping[str, Array]) -> Rows:
    columns = _Columns(columns.of_word, columns.of_ngrams, columns.longest, columns.weigher)  # read the spool once
    limit = columns.weigher.weighting.sequence
    rows = _rows_of_block(part.blocks[:1], columns, ids_by_lexicon)
    for end in range(2, len(part.blocks) + 1):
        fragments = Rows.stacked([rows, _rows_of_block(part.blocks[:end], columns, ids_by_lexicon)])
        rows = sequences.as_one_sequence(fragments, limit) if limit else fragments.as_one_row()
    return rows if limit else columns.weigher.weigh(rows)


def _rows_of_block(blocks: list[Block], columns: _Columns, ids_by_lexicon: Mapping[str, Array]) -> Rows:
    """The rows of the last block. Any others are the earlier fragments of its document."""
    block = blocks[-1]
    if limit := columns.weigher.weighting.sequence:
        ids, lengths = block.word_ids(ids_by_lexicon)
        return sequences.to_sequences(columns.of_word.take(ids), lengths, limit)
    if columns.of_ngrams is None:
        return project(cast(Rows, block.counted.bags), columns.of_word.take(ids_by_lexicon[block.lexicon]))
    passage = passage_in(blocks, ids_by_lexicon, columns.longest)
    is_unknown = columns.of_word.take(passage.words) == UNKNOWN
    is_unknown[: passage.carried] = False
    return replace(columns.of_ngrams.count(passage), unknown=row_sums(is_unknown, passage.offsets))


def _label_names(scan: Scan, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Saved labels keep their codes, and new ones follow them."""
    new = sorted(scan.label_counts.keys() - set(vocabulary.label_names))
    if new and vocabulary.label_names:
        warn(f"The vocabulary has no code for {plural(len(new), 'label')}, so new ones are added: {some(new)}.")
    return (*vocabulary.label_names, *new)

"""From a scan and a vocabulary to a matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from textvec_cli.counting.word_columns import WordColumns
from textvec_cli.errors import plural, some, warn
from textvec_cli.execution.spool import Loading, Ref
from textvec_cli.model import sequences
from textvec_cli.model.arrays import Array, offsets_of, row_groups
from textvec_cli.model.matrix import NO_LABEL, Matrix, NamedRows, joined_names
from textvec_cli.model.rows import IGNORED, Rows, project
from textvec_cli.model.vocabulary import Vocabulary, are_whole_numbers
from textvec_cli.model.weighting import Weigher, Weighting
from textvec_cli.pipeline.stages.scan import Block, Part, Scan, passage_in

_FEWEST_TASKS_PER_WORKER, _MOST_PARTS_PER_TASK, _MOST_TOKENS_PER_TASK = 3, 8, 1 << 21
_TOKENS_PER_ROW = 16  # a row's id and totals take as much memory as this many tokens


def transform(scan: Scan, vocabulary: Vocabulary, weighting: Weighting) -> Matrix:
    """Builds the scanned corpus's matrix. It discards the scan's blocks, so a scan can be transformed only once."""
    runner = scan.runner
    seen = slice(len(scan.words))  # looking the terms up may add words
    columns = WordColumns.of(scan.words, vocabulary)
    eligible_words = int(scan.tally.tf[seen].sum(where=columns.of_word[seen] != IGNORED))
    if vocabulary.analyzer.dictionary:  # a word may count in several categories
        eligible_words = scan.tokens - scan.dropped_tokens.total()
    label_names = _label_names(scan, vocabulary)
    label_codes = {name: code for code, name in enumerate(label_names)}
    labelled_parts = [(part, [label_codes[name] for name in part.labels]) for part in scan.parts]
    plan = _Plan(columns, vocabulary.analyzer.ngram_sizes[-1], vocabulary.weigher(weighting))
    by_lexicon = scan.words.ids_by_lexicon
    if columns.of_ngrams is None and not weighting.sequence:  # the counts need only change their columns
        by_lexicon = {lexicon: columns.of_word.take(ids) for lexicon, ids in by_lexicon.items()}
    shared = runner.share(plan), runner.share(by_lexicon)
    # Several parts make one block, since each task and each block costs the main process a little.
    costs = offsets_of(np.array([part.tokens + _TOKENS_PER_ROW * part.documents for part in scan.parts], np.int64))
    most = min(int(costs[-1]) // (_FEWEST_TASKS_PER_WORKER * runner.workers), _MOST_TOKENS_PER_TASK)
    tasks = [labelled_parts[first:last] for first, last in row_groups(costs, most, _MOST_PARTS_PER_TASK)]
    finished = runner.with_progress("Building rows", runner.map_keeping(_finish_parts, tasks, *shared), len(tasks))
    blocks = []
    for (_, rows), parts in zip(finished, tasks, strict=True):
        blocks.append(rows)
        for block in (block for part, _ in parts for block in part.blocks):
            block.kept.discard()
    if label_names and not vocabulary.label_names:
        has_numbers = scan.label_counts.total() == scan.documents and are_whole_numbers(label_names)
        vocabulary = replace(vocabulary, label_names=label_names, targets="values" if has_numbers else "codes")
    return Matrix(
        replace(vocabulary, weighting=weighting),
        weighting,
        Loading(blocks),
        eligible_words,
        label_names,
        skipped=scan.notes.broken,
        skipped_places=scan.notes.first_broken,
    )


@dataclass
class _Plan:
    columns: WordColumns
    longest: int
    weigher: Weigher


def _finish_parts(
    labelled_parts: list[tuple[Part, list[int]]], shared_plan: Ref[_Plan], shared: Ref[dict[str, Array]]
) -> tuple[None, NamedRows]:
    plan, by_lexicon, rows, names = shared_plan.load(), shared.load(), [], []
    for part, label_codes in labelled_parts:
        own = part.blocks[-1].load().names
        names.append(replace(own, labels=np.array([*label_codes, NO_LABEL], np.int32)[own.labels]))
        rows.append(_rows_of_part(part, plan, by_lexicon))
    return None, NamedRows.of(Rows.stacked(rows), joined_names(names))


def _rows_of_part(part: Part, plan: _Plan, by_lexicon: Mapping[str, Array]) -> Rows:
    limit = plan.weigher.weighting.sequence
    rows = _rows_of_block(part.blocks[:1], plan, by_lexicon)
    for end in range(2, len(part.blocks) + 1):
        fragments = Rows.stacked([rows, _rows_of_block(part.blocks[:end], plan, by_lexicon)])
        rows = sequences.as_one_sequence(fragments, limit) if limit else fragments.as_one_row()
    return rows if limit else plan.weigher.weigh(rows)


def _rows_of_block(blocks: list[Block], plan: _Plan, by_lexicon: Mapping[str, Array]) -> Rows:
    """The rows of the last block. Any others are the earlier fragments of its document.

    `by_lexicon` gives the word id of each code or, if the block holds counts already, its column.
    """
    block, columns = blocks[-1], plan.columns
    if limit := plan.weigher.weighting.sequence:
        return columns.sequences(block.word_ids(by_lexicon), limit)
    if columns.of_ngrams is None:
        return project(cast(Rows, block.load().bags), by_lexicon[block.lexicon])
    return columns.count_ngrams(passage_in(blocks, by_lexicon, plan.longest))


def _label_names(scan: Scan, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Saved labels keep their codes, and new ones follow them."""
    new = sorted(scan.label_counts.keys() - set(vocabulary.label_names))
    if new and vocabulary.label_names:
        warn(f"The vocabulary has no code for {plural(len(new), 'label')}, so new ones are added: {some(new)}.")
    return (*vocabulary.label_names, *new)

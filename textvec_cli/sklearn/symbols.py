"""Documents as runs of symbols. A symbol is what an n-gram is made of: a word or a character."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.lexicon import Lexicon
from textvec_cli.model.arrays import Array, lengths_of, offsets_of, row_groups
from textvec_cli.model.strings import Spans, pack
from textvec_cli.text.analyzer import Analyzer

_CHARACTERS_PER_BATCH = 2 << 20
_CHARACTERS_IN_FIRST_BATCH = 1 << 17


class Runs(NamedTuple):
    """A run of ids for each of some documents, laid end to end."""

    ids: Array
    offsets: Array

    def without_negatives(self) -> Runs:
        if self.ids.min(initial=0) >= 0:
            return self
        places = (self.ids >= 0).nonzero()[0]
        return Runs(self.ids.take(places), places.searchsorted(self.offsets))


class Symbols(NamedTuple):
    batches: list[Runs]
    spellings: Spans  # by id

    @property
    def distinct(self) -> int:
        return len(self.spellings.sizes)

    def blocks(self, most_ids: int) -> Iterator[Runs]:
        """Yields the runs of a few documents at a time."""
        for ids, offsets in self.batches:
            for first, last in row_groups(offsets, most_ids, most_ids):
                start, end = offsets[first], offsets[last]
                yield Runs(ids[start:end], offsets[first : last + 1] - start)


def words_of(
    texts: list[str],
    preprocess: Callable[[Iterable[str]], Iterable[str]],
    analyzer: Analyzer,
    stop_words: Sequence[str] = (),
) -> Symbols:
    "".join(stop_words).encode()  # raises on a lone surrogate, which `pack` would turn into another character
    lexicon = Lexicon(analyzer)
    lexicon.codes_for(pack(stop_words))
    first_kept, batches = len(lexicon), []  # so all the words that are dropped have the codes below this one
    for batch in _batches(texts):
        tokens = lexicon.tokenize_cleaned(list(map(str.encode, preprocess(batch))))
        batches.append(Runs(tokens.codes - first_kept, offsets_of(tokens.lengths)).without_negatives())
    return Symbols(batches, Spans.of_packed(lexicon.take_new_words()))


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """The first batch is small, since every use of a word costs more in the batch where the lexicon first meets it."""
    offsets = offsets_of(lengths_of(texts))
    start = 0 if offsets[-1] < 4 * _CHARACTERS_IN_FIRST_BATCH else int(offsets.searchsorted(_CHARACTERS_IN_FIRST_BATCH))
    if start:
        yield texts[:start]
    for first, last in row_groups(offsets[start:], _CHARACTERS_PER_BATCH, len(texts)):
        yield texts[start + first : start + last]


def characters_of(texts: Iterable[str]) -> Symbols:
    texts = list(texts)
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    is_used = np.zeros(code_points.max(initial=0) + 1, bool)
    is_used[code_points] = True
    ids = (is_used.cumsum(dtype=np.int32) - 1)[code_points]
    return Symbols([Runs(ids, offsets_of(lengths_of(texts)))], Spans.of(list(map(chr, is_used.nonzero()[0].tolist()))))

import numpy as np

from textvec_cli.model.arrays import Array
from textvec_cli.model.column_rules.kinds import RankRule


class DropTop(RankRule):
    """Drops the `cutoff` highest-ranked terms."""

    def keeps(self, scores: Array, is_protected: Array) -> tuple[Array, int]:
        cutoff = self.cutoff or 0
        return is_protected | (np.arange(len(scores)) >= cutoff), cutoff

    @property
    def limit(self) -> tuple[str, bool]:
        return str(self), False  # never looser than an earlier --drop-top, since it drops further terms

    def remedy(self, terms: list[str], documents: int, nearest_misses: list[int], joins_words: bool) -> str:
        if self.dropped > 1:
            return f"{self.set_to(self.dropped - 1)} would keep one."
        return super().remedy(terms, documents, nearest_misses, joins_words)


RULE = DropTop

import math

from textvec_cli.errors import named
from textvec_cli.model.amounts import parse_share
from textvec_cli.model.column_rules.kinds import Bound


class MaxSparsity(Bound):
    """Drops the terms that are absent from this share of the documents or more, as tm's `removeSparseTerms` does."""

    def cutoff_for(self, documents: int) -> int:
        return math.floor((1 - parse_share(named("max_sparsity"), self.value)) * documents) + 1

    def value_for(self, cutoff: int, documents: int) -> str:
        return str(((documents - cutoff) * 10**4 // documents + 1) / 10**4)


RULE = MaxSparsity

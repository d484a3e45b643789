import math

from textvec_cli.errors import named
from textvec_cli.model.amounts import parse_amount
from textvec_cli.model.column_rules.kinds import Bound


class MaxDf(Bound):
    """Keeps the terms that are in at most so many documents."""

    is_lower = drops_rare_terms = False

    def cutoff_for(self, documents: int) -> int:
        return math.floor(parse_amount(named("max_df"), self.value, documents))


RULE = MaxDf

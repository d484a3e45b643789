import math

from textvec_cli.errors import named
from textvec_cli.model.amounts import parse_amount
from textvec_cli.model.column_rules.kinds import Bound


class MinDf(Bound):
    """Keeps the terms that are in at least so many documents."""

    def cutoff_for(self, documents: int) -> int:
        return math.ceil(parse_amount(named("min_df"), self.value, documents))


RULE = MinDf

from typing import Any, Self

import numpy as np

from textvec_cli.errors import TextvecError, named
from textvec_cli.model.arrays import Array
from textvec_cli.model.column_rules.kinds import Context, RankRule
from textvec_cli.model.ranking import elbow


class MaxFeatures(RankRule):
    """Keeps the `cutoff` highest-ranked terms. For `elbow`, the cutoff is None until the scores are known."""

    drops_rare_terms = True
    other_values = ", or elbow"

    @classmethod
    def from_option(cls, name: str, value: Any, context: Context) -> list[Self]:
        if value == "elbow":
            return [cls(name, value, rank_by=context.rank_by)]
        return super().from_option(name, value, context)

    def keeps(self, scores: Array, is_protected: Array) -> tuple[Array, int]:
        cutoff = elbow(scores) if self.cutoff is None else self.cutoff
        free_places = cutoff - int(is_protected.sum())
        if free_places < 0:
            raise TextvecError(
                f"{named('always_keep')} holds more terms than {self} allows. Raise it to {cutoff - free_places}."
            )
        return is_protected | (np.cumsum(~is_protected) <= free_places), cutoff


RULE = MaxFeatures

from textvec_cli.model.column_rules.kinds import Bound


class MinTf(Bound):
    """Keeps the terms that occur at least so many times."""

    statistic = "tf"

    def cutoff_for(self, documents: int) -> int:
        return int(self.value)


RULE = MinTf

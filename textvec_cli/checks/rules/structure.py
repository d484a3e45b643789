"""Rules about a record's parts: whether it can be read, and has an id of its own and a text."""

import numpy as np

from textvec_cli.checks.rules.base import Batch, Found, Rule


class Broken(Rule):
    """Flags a record that cannot be parsed or decoded.

    Other commands stop at such a record, and other programs may lose it without a word. No other rule sees it.

    Mend the line. If the whole file has another encoding, name it with --encoding.
    """

    name, kind, is_never_excused = "broken", "error", True

    def find(self, batch: Batch) -> Found:
        """These records have no rows, so the numbers are places in `records.broken`."""
        broken = batch.records.broken
        return Found(np.arange(len(broken)), lambda at: broken[at].cause)


class DuplicateId(Rule):
    """Flags a record that has an earlier record's id.

    A join on the id then gives one record the other's label, or keeps only one of them.

    Give each record an id of its own.
    """

    name, kind, is_never_excused = "duplicate-id", "error", True

    def find(self, batch: Batch) -> Found:
        records = batch.records
        rows = (records.first_with_id != records.in_input).nonzero()[0]
        return Found(rows, lambda at: f"has the id of {records.names.place(records.first_with_id[rows[at]])}")


class Empty(Rule):
    """Flags a record that has no text, or only white space.

    It becomes a row of zeros, from which a model learns only its label. Many at once often mean that a field was
    renamed, or that a download failed.

    Fetch the text again, or leave the record out.
    """

    name, kind = "empty", "warning"

    def find(self, batch: Batch) -> Found:
        return Found(batch.records.facts["is_blank"].nonzero()[0], lambda at: "has no text")

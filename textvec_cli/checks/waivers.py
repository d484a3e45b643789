"""Waivers: the errors that a corpus had when its baseline was saved, which do not fail it again.

A waiver is a hash of a record's key and of the kind of thing that the rule found in it. Warnings need none, since they
are judged among the new records alone.
"""

from dataclasses import replace

import numpy as np

from textvec_cli.checks.facts import Records
from textvec_cli.checks.known_records import accounted_for, hashes_of
from textvec_cli.checks.rules.base import Faults, Found, Rule
from textvec_cli.model.arrays import Array

NEVER_WAIVED = ("broken", "leak")


def can_be_waived(rule: Rule) -> bool:
    return rule.kind == "error" and rule.name not in NEVER_WAIVED


def waivers_for(rule: Rule, found: Found, records: Records, keys: Array) -> Array:
    """What a baseline has to hold, so that these findings are waived."""
    return _hashes(_faults(rule, found, records), keys)


def with_waivers(rule: Rule, found: Found, records: Records, keys: Array, waivers: Array) -> tuple[Found, Array]:
    """Returns the findings, and whether each is waived. A record with a waived fault and another shows the other."""
    faults = _faults(rule, found, records)
    unwaived = (~accounted_for(_hashes(faults, keys), waivers)).nonzero()[0]
    fault_of = np.full(len(records), -1)
    fault_of[faults.rows[unwaived[::-1]]] = unwaived[::-1]
    is_waived = fault_of[found.rows] < 0
    if rule.name == "duplicate-id":  # the record that is new to the id may stand first, where it is not flagged
        is_waived &= fault_of[_firsts_with_id(found, records)] < 0

    def detail(at: int) -> str:
        return faults.evidence[fault_of[found.rows[at]]] if faults.evidence and not is_waived[at] else found.detail(at)

    return replace(found, detail=detail), is_waived


def _faults(rule: Rule, found: Found, records: Records) -> Faults:
    if rule.name != "duplicate-id":
        return rule.faults(found, records)
    # In another order, the first record with the id would be flagged.
    rows = np.union1d(found.rows, _firsts_with_id(found, records))
    return Faults(rows, [records.names.id(record) for record in records.in_input[rows]])


def _firsts_with_id(found: Found, records: Records) -> Array:
    rows: Array = records.in_input.argsort()[records.first_with_id[found.rows]]
    return rows


def _hashes(faults: Faults, keys: Array) -> Array:
    hashes: Array = keys[faults.rows]
    return hashes ^ hashes_of(faults.kinds) if faults.kinds else hashes

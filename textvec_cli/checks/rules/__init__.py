"""The rules, a module for each family. To add one, write its class and list it here."""

from textvec_cli.checks.rules.base import Rule
from textvec_cli.checks.rules.content import Forbidden, Placeholder
from textvec_cli.checks.rules.copies import Duplicate, LabelConflict, NearDuplicate
from textvec_cli.checks.rules.labels import Giveaway, LabelShift, MissingLabel, OddLabel
from textvec_cli.checks.rules.leak import Leak
from textvec_cli.checks.rules.structure import Broken, DuplicateId, Empty
from textvec_cli.checks.rules.text import Markup, Mojibake, Secret
from textvec_cli.checks.rules.unusual_texts import Boilerplate, Truncated, Unfamiliar

RULES: list[Rule] = [
    Broken(),
    DuplicateId(),
    MissingLabel(),
    LabelConflict(),
    Mojibake(),
    Secret(),
    Forbidden(),
    Leak(),
    OddLabel(),
    Empty(),
    Placeholder(),
    Duplicate(),
    NearDuplicate(),
    Markup(),
    Boilerplate(),
    Truncated(),
    Unfamiliar(),
    Giveaway(),
    LabelShift(),
]
RULE_BY_NAME = {rule.name: rule for rule in RULES}

"""The groups that `--by` asks for."""

from textvec_cli.errors import TextvecError, some
from textvec_cli.model.groups import Groups
from textvec_cli.model.matrix import Matrix


def groups_to_compare(matrix: Matrix, field: str) -> Groups:
    """The rows by their values of a field, of which there must be two or more."""
    groups = Groups.of(matrix.values_of(field))
    if len(groups.names) < 2:
        found = f"there is only one: {some(groups.names)}" if groups.names else "no document has one"
        raise TextvecError(
            f"Comparing by {field} needs two or more groups, and {found}. Name another field with --by, "
            "or label the documents: with a folder for each group, --label-field or --labels."
        )
    return groups

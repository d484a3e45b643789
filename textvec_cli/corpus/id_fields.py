"""`--id-pattern`: fields that are found in each document's id."""

import re

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.values import cells_as_labels
from textvec_cli.text.unicode import folded


def with_fields_of_ids(documents: Documents, pattern: re.Pattern[str], label_field: str) -> Documents:
    matches = list(map(pattern.search, documents.ids))
    if not documents.continues:
        documents.notes.ids_without_pattern += (unmatched := matches.count(None))
        documents.notes.ids_with_pattern += len(matches) - unmatched
    for name in pattern.groupindex:
        values = cells_as_labels([(match and match[name]) or "" for match in matches])
        documents.add_field(name, values)
        if folded(name) == folded(label_field):
            documents.labels = values
    return documents

"""Finding out which fields `check` took for the text. A findings file holds only the hash of that text."""

from functools import cache
from itertools import chain, islice, permutations
from typing import Any

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.originals import originals_of
from textvec_cli.corpus.records import NESTED, columns_of, joined_texts
from textvec_cli.corpus.settings import Reading
from textvec_cli.corpus.text_field import IN_A_LIST, texts_by_field
from textvec_cli.corpus.text_hash import text_hashes
from textvec_cli.model.arrays import Array

_MOST_TRIES = 150_000  # enough for any 8 of 8 fields, or any 3 of 50
_RECORDS_SAMPLED = 200


def fields_with_hashes(documents: Documents, rows: Array, hashes: Array) -> tuple[str, ...] | None:
    """The fields that, as `--text-field`, give each of these rows its hash. None if there are no such fields."""
    every = originals_of(documents)
    flagged = [original for row in rows.tolist() if (original := every[row])]
    if len(flagged) < len(rows):
        return None
    sample = [each.record for each in (*flagged, *islice(filter(None, every), _RECORDS_SAMPLED))]
    paths = texts_by_field(columns_of(sample), Reading())
    names = list(dict.fromkeys(path.replace(IN_A_LIST, "") for path in paths))
    wanted = hashes.tolist()
    order = sorted(range(len(rows)), key=lambda at: not wanted[at])  # an empty text tells the least

    @cache
    def text_in(at: int, name: str) -> Any:
        return flagged[at].text_in(name)

    def has_its_hash(at: int, fields: tuple[str, ...]) -> bool:
        text = joined_texts([text_in(at, name) for name in fields])
        return text is not NESTED and int(text_hashes([text or b""])[0]) == wanted[at]

    tries = chain.from_iterable(permutations(names, number) for number in range(1, len(names) + 1))
    return next(
        (fields for fields in islice(tries, _MOST_TRIES) if all(has_its_hash(at, fields) for at in order)), None
    )

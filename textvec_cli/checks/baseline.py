"""The baseline: what stands for a reference corpus, and its file, which docs/formats.md specifies."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, BinaryIO, Self

import msgspec
import numpy as np

from textvec_cli.checks.facts import Records
from textvec_cli.corpus.files.sources import Source
from textvec_cli.model.arrays import Array, joined, row_sums
from textvec_cli.storage.schema import Count, Damaged, converted, dumps, loading, parse_json, require_format

FORMAT, VERSION = "textvec-baseline", 2

_MOST_KINDS = 5000
_HASHES_A_LINE = 16  # on average


class Kinds(msgspec.Struct, omit_defaults=True, frozen=True):
    """How many records hold each tag, word, passage or length. Only the commoner ones are listed."""

    counts: dict[str, Count] = {}
    others_at_most: Count = 0

    @classmethod
    def commonest(cls, counts: Mapping[str, int], fewest: int = 1) -> Self:
        ranked = sorted((pair for pair in counts.items() if pair[1] >= fewest), key=lambda pair: (-pair[1], pair[0]))
        return cls(dict(ranked[:_MOST_KINDS]), ranked[_MOST_KINDS][1] if len(ranked) > _MOST_KINDS else fewest - 1)

    def at_most(self, kind: str) -> int:
        return self.counts.get(kind, self.others_at_most)


class Rate(msgspec.Struct, omit_defaults=True):
    """What one rule found in the reference."""

    count: Count
    kinds: Kinds = Kinds()
    #: For a rule that flags copies: pairs of a group's size and the number of such groups.
    groups: list[tuple[Count, Count]] = []


class Baseline(msgspec.Struct):
    records: Annotated[int, msgspec.Meta(ge=1, le=2**63 - 1)]
    distinct_texts: Count
    labels: dict[str, Count]
    words: Kinds
    familiarity: Annotated[float, msgspec.Meta(ge=0, le=1)]  # the median record's share of the commonest words
    rules: dict[str, Rate]
    #: By rule, the errors that are waived, as `as_lines` writes them.
    waivers: dict[str, list[str]] = {}
    #: The key of each record, as `as_lines` writes them. Version 1 has none.
    record_keys: list[str] = []

    def write(self, file: BinaryIO) -> None:
        """Writes JSON with a line for each key, each rule and a few records, so that a diff shows what has changed."""
        entries: dict[str, Any] = {"format": FORMAT, "version": VERSION, **msgspec.structs.asdict(self)}
        texts = {key: dumps(value) for key, value in entries.items()}
        rules = [b"%s: %s" % (dumps(name), dumps(rate)) for name, rate in self.rules.items()]
        texts["rules"] = b"{\n  %s\n }" % b",\n  ".join(rules)
        for key in ("waivers", "record_keys"):
            texts[key] = msgspec.json.format(texts[key], indent=1).replace(b"\n", b"\n ")
        file.write(b"{%s\n}\n" % b",\n ".join(b"%s: %s" % (dumps(key), text) for key, text in texts.items()))


def as_lines(hashes: Array) -> list[str]:
    """Sorts the hashes, and writes them in base64. They decide where a line starts, so one more changes one line."""
    hashes = np.sort(hashes)
    starts_line = ((hashes[1:] >> np.uint64(16)) % np.uint64(_HASHES_A_LINE) == 0) & (hashes[1:] != hashes[:-1])
    bounds, data = [0, *(starts_line.nonzero()[0] + 1).tolist(), len(hashes)], hashes.astype(">u8").tobytes()
    return [b64encode(data[8 * start : 8 * end]).decode() for start, end in pairwise(bounds) if start < end]


def from_lines(lines: list[str]) -> Array:
    try:
        hashes = np.frombuffer(b"".join(b64decode(line, validate=True) for line in lines), ">u8").astype(np.uint64)
    except ValueError as error:
        raise Damaged("a line of its hashes cannot be read") from error
    if (hashes[1:] < hashes[:-1]).any():
        raise Damaged("its hashes are out of order")
    return hashes


def is_baseline(source: Source) -> bool:
    """Whether a file is a baseline. Any of several keys will do, so that a damaged one is not read as a corpus."""
    head = b"" if source.holds_files else source.head()
    is_one_object = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and b'"text"' not in head[:20]
    signs = b'"%s"' % FORMAT.encode(), b'"distinct_texts":', b'"familiarity":', b'"text_sample":'
    if source.suffix == ".jsonl":  # its first record could be about baselines
        return head.startswith(b'{"format": %s,' % signs[0])
    return is_one_object and any(sign in head for sign in signs)


def read_baseline(source: Source) -> Baseline:
    with loading(str(source)):
        data = parse_json(source.read())
        require_format(data, (FORMAT,), VERSION)
        baseline = converted(data, Baseline)
        rates = baseline.rules.values()
        counts = [baseline.distinct_texts, sum(baseline.labels.values())]
        counts += [sum(size * groups for size, groups in rate.groups) for rate in rates]
        for kinds in (baseline.words, *(rate.kinds for rate in rates)):
            counts += kinds.counts.values()
        counts += [rate.count for name, rate in baseline.rules.items() if name != "broken"]
        if max(counts) > baseline.records:
            raise Damaged("it counts more records than it has")
        if data["version"] > 1:
            if (keys := len(from_lines(baseline.record_keys))) != baseline.records:
                raise Damaged(f"it has hashes for {keys:,} of its {baseline.records:,} records")
            if "waivers" not in data:
                raise Damaged("its waivers are missing")
        elif baseline.record_keys or baseline.waivers:
            raise Damaged("it has hashes of records, which version 1 does not have")
        for lines in baseline.waivers.values():
            from_lines(lines)
        return baseline


FEWEST_WORDS = 5  # a shorter record is not judged by its share of common words

_COMMONEST = 1000
_FEWEST_RECORDS = 10  # a rarer word may be a name, and is never saved


def frequent_words(records: Records) -> Kinds:
    spellings, df = records.texts.spellings, records.df
    frequent = (df >= _FEWEST_RECORDS).nonzero()[0].tolist()
    return Kinds.commonest({spellings[word]: int(df[word]) for word in frequent}, _FEWEST_RECORDS)


def commonest_words(words: Kinds) -> set[str]:
    return set(sorted(words.counts, key=lambda word: (-words.counts[word], word))[:_COMMONEST])


def familiar_shares(records: Records, words: Kinds) -> tuple[Array, Array]:
    """Returns the rows that are long enough to judge, and the share of each that is among the commonest `words`."""
    texts, commonest = records.texts, commonest_words(words)
    is_common = np.fromiter(map(commonest.__contains__, texts.spellings), bool, len(texts.spellings))
    groups = texts.in_groups(np.arange(len(records)))
    familiar = joined([row_sums(is_common.take(some), offsets) for _, some, offsets in groups])
    rows = (texts.lengths >= FEWEST_WORDS).nonzero()[0]
    return rows, familiar[rows] / texts.lengths[rows]


def median_share(shares: Array) -> float:
    return round(float(np.median(shares)), 6) if len(shares) else 0.0

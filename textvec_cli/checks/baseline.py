"""The baseline: the statistics that stand for a reference corpus, and their file, which docs/formats.md specifies."""

from collections.abc import Mapping
from typing import Annotated, Any, BinaryIO, Self

import msgspec
import numpy as np

from textvec_cli.checks.facts import Records
from textvec_cli.corpus.files.sources import Source
from textvec_cli.model.arrays import Array, joined, row_sums
from textvec_cli.storage.schema import Count, Damaged, converted, dumps, loading, parse_json, require_format

FORMAT, VERSION = "textvec-baseline", 1

_MOST_KINDS = 5000
_SAMPLED_TEXTS = 256
_FEWEST_TO_TELL = 5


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
    text_sample: list[Count]
    rules: dict[str, Rate]

    def is_most_of(self, text_hashes: Array) -> bool:
        """Whether most of these texts are in the reference, as estimated from its sample of text hashes."""
        is_whole = len(self.text_sample) < _SAMPLED_TEXTS
        comparable = _shortened(text_hashes)
        comparable = comparable if is_whole else comparable[comparable <= max(self.text_sample)]
        is_telling = is_whole or len(comparable) >= _FEWEST_TO_TELL
        return bool(is_telling and 2 * np.isin(comparable, self.text_sample).sum() > len(comparable))

    def write(self, file: BinaryIO) -> None:
        """Writes JSON with a line for each key and each rule, so that a diff shows what has changed."""
        entries: dict[str, Any] = {"format": FORMAT, "version": VERSION, **msgspec.structs.asdict(self)}
        rules = b",\n  ".join(b"%s: %s" % (dumps(name), dumps(rate)) for name, rate in entries.pop("rules").items())
        lines = [b"%s: %s" % (dumps(key), dumps(value)) for key, value in entries.items()]
        file.write(b"{" + b",\n ".join([*lines, b'"rules": {\n  %s\n }' % rules]) + b"\n}\n")


def text_sample(text_hashes: Array) -> list[int]:
    """Samples the texts by taking the lowest hashes. Each is cut to 32 bits, too few to identify a text."""
    return list(map(int, np.unique(_shortened(text_hashes))[:_SAMPLED_TEXTS]))


def is_baseline(source: Source) -> bool:
    """Whether a file is a baseline. Any of several keys will do, so that a damaged one is not read as a corpus."""
    head = b"" if source.holds_files else source.head()
    is_one_object = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and b'"text"' not in head[:20]
    signs = b'"%s"' % FORMAT.encode(), b'"distinct_texts":', b'"familiarity":', b'"text_sample":'
    if source.suffix == ".jsonl":  # its first record could be about baselines
        return head.startswith(b'{"format": %s,' % signs[0])
    return is_one_object and any(sign in head for sign in signs)


def read_baseline(source: Source, rule_names: list[str]) -> Baseline:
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
        if missing := [name for name in rule_names if name not in baseline.rules]:
            raise Damaged(f"it has no rate for {missing[0]}")
        return baseline


def _shortened(text_hashes: Array) -> Array:
    return (text_hashes >> np.uint64(32)).astype(np.int64)


FEWEST_WORDS = 5  # a shorter record is not judged by its share of common words

_COMMONEST = 1000
_FEWEST_RECORDS = 10  # a rarer word may be a name, and is never saved


def frequent_words(records: Records) -> Kinds:
    spellings, df = records.texts.spellings, records.df
    frequent = (df >= _FEWEST_RECORDS).nonzero()[0].tolist()
    return Kinds.commonest({spellings[word]: int(df[word]) for word in frequent}, _FEWEST_RECORDS)


def familiar_shares(records: Records, words: Kinds) -> tuple[Array, Array]:
    """Returns the rows that are long enough to judge, and the share of each that is among the commonest `words`."""
    texts = records.texts
    commonest = set(sorted(words.counts, key=lambda word: (-words.counts[word], word))[:_COMMONEST])
    is_common = np.fromiter(map(commonest.__contains__, texts.spellings), bool, len(texts.spellings))
    groups = texts.in_groups(np.arange(len(records)))
    familiar = joined([row_sums(is_common.take(some), offsets) for _, some, offsets in groups])
    rows = (texts.lengths >= FEWEST_WORDS).nonzero()[0]
    return rows, familiar[rows] / texts.lengths[rows]


def median_share(shares: Array) -> float:
    return round(float(np.median(shares)), 6) if len(shares) else 0.0

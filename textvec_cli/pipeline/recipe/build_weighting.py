"""From the options, and what a vocabulary has saved, to a weighting."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from textvec_cli.corpus.decoding import line_blocks
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, in_python, named, spelled
from textvec_cli.model.arrays import Array
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.declare import names_of
from textvec_cli.options.vectorizing import WeightOptions, WeightSettings
from textvec_cli.storage.embeddings import table_by_id, table_by_word
from textvec_cli.storage.schema import to_json

_WEIGHTS_THAT_TAKE = {
    "idf": ("tfidf", "relative"),
    "k1": ("bm25",),
    "b": ("bm25",),
    "oov_column": ("count", "relative"),
    "sublinear_tf": ("count", "tfidf"),
    "binary": ("count", "tfidf", "bm25"),
}
_OF_BAGS = ("weight", "binary", "sublinear_tf", "idf", "k1", "b", "norm", "oov_column")
_OF_ONE_FORMULA = ("idf", "k1", "b")


def build_weighting(options: WeightOptions, saved: Weighting | None = None) -> Weighting:
    """Builds the weighting. Options that the user typed adjust `saved`, but a typed `--weight` discards it."""
    if saved is None:
        return _complete(options)
    starts_afresh = options.is_typed("weight") or (options.is_typed("sequence") and not saved.sequence)
    defaults = {} if starts_afresh else fewest_options(saved)
    if options.is_typed("sequence_as"):
        defaults.pop("dtype", None)  # ids and vectors need different ones
    from_the_config = [name for name in names_of(WeightSettings) if not options.is_typed(name)]
    return _complete(options.without(from_the_config, "").defaulting(**defaults))


def fewest_options(weighting: Weighting) -> dict[str, Any]:
    """Returns the fewest options that give this weighting. Implied values are left out, so they can be derived anew."""
    kind: dict[str, Any] = {"sequence": weighting.sequence} if weighting.sequence else {"weight": weighting.weight}
    kind |= {"idf": weighting.idf} if weighting.times_idf else {}
    implied = to_json(_complete(WeightOptions.of(kind)))
    return kind | {name: value for name, value in to_json(weighting).items() if value != implied[name]}


def _for_its_form(options: WeightOptions) -> WeightOptions:
    """Drops or refuses the options of sequences if the rows are bags of terms, and those of bags if they are not."""
    sequence, embed = named("sequence"), spelled(sequence_as="embed")
    if options.is_typed("sequence"):
        plain = [name for name, value in (("weight", "count"), ("norm", "none")) if getattr(options, name) == value]
        options = options.ignoring(plain, f"with {sequence}")
    options = options.one_of("sequence", "weight")
    if options.sequence is not None:
        options = options.ignoring(_OF_ONE_FORMULA, f"with {sequence}").without(_OF_BAGS, f"with {sequence}")
    else:
        leave_out = options.ignoring if options.sequence_as == "ids" else options.without
        options = leave_out(["sequence_as"], f"without {sequence}")
    if options.sequence_as != "embed":
        return options.ignoring(["embeddings"], f"without {embed}", warns=True)
    if options.embeddings is None:
        table = "embeddings, as a path or an array" if in_python.get() else spelled(embeddings="FILE")
        raise TextvecError(f"{embed} needs a table to look the ids up in. Give {table}.")
    return options


def _for_its_weight(options: WeightOptions) -> WeightOptions:
    """Drops or refuses the options that this weight does not take, such as `--k1` with tfidf."""
    for name, weights in _WEIGHTS_THAT_TAKE.items():
        if options.weight in weights or getattr(options, name) is False:
            continue
        reason = f"with {spelled(weight=options.weight)}; it goes with {' or '.join(weights)}"
        if name == "oov_column":  # if it were ignored, a caller would take the last term's column for [UNK]
            options = options.without([name], reason)
        else:
            options = options.ignoring([name], reason, warns=name not in _OF_ONE_FORMULA)
    if options.oov_column and options.weight == "relative" and options.is_given("idf"):
        options = options.without(["oov_column"], f"with {named('idf')}, since unknown words have no idf")
    if not (options.binary and options.sublinear_tf):
        return options
    if options.is_typed("binary"):  # 1 + ln(1) is 1
        return options.ignoring(["sublinear_tf"], f"with {named('binary')}")
    return options.one_of("binary", "sublinear_tf")


def _complete(options: WeightOptions) -> Weighting:
    options = _for_its_weight(_for_its_form(options))
    settings: dict[str, Any] = {name: getattr(options, name) for name in names_of(WeightSettings)}
    settings.update(
        norm=options.norm or ("l2" if options.weight == "tfidf" else "none"), dtype=options.dtype or "int64"
    )
    weighting = Weighting(**settings, times_idf=options.weight == "relative" and options.is_given("idf"))
    if weighting.has_fractions and np.dtype(weighting.dtype).kind != "f":
        if options.is_typed("dtype"):
            raise TextvecError(f"{spelled(dtype=weighting.dtype)} cannot hold these weights. Use float32 or float64.")
        return replace(weighting, dtype="float64")
    return weighting


def embedding_table(embeddings: str | Array, terms: list[str], weighting: Weighting) -> Array:
    if not isinstance(embeddings, str):
        np.save(file := io.BytesIO(), embeddings)
        table = table_by_id(file.getvalue(), "embeddings", terms)
    elif (source := Source(embeddings)).suffix == ".npy":
        table = table_by_id(source.read(), embeddings, terms)
    else:
        blocks = line_blocks(source, Reading(decode_error="replace"))
        table = table_by_word((line for block in blocks for line in block.split()), embeddings, terms)
    weighting.require_room_for(float(np.abs(table).max()))
    return table.astype(weighting.dtype)

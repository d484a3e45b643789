"""From the options, and what a vocabulary has saved, to a weighting."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.line_blocks import line_blocks
from textvec_cli.corpus.reading import Reading
from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.declare import names_of
from textvec_cli.options.weights import WeightOptions, WeightSettings
from textvec_cli.storage.embeddings import table_by_id, table_by_word
from textvec_cli.storage.schema import to_json

_WEIGHTS_THAT_TAKE = {
    "idf": ("tfidf",),
    "k1": ("bm25",),
    "b": ("bm25",),
    "oov_column": ("count", "relative"),
    "sublinear_tf": ("count", "tfidf"),
    "binary": ("count", "tfidf", "bm25"),
}


_OF_BAGS = ("weight", "binary", "sublinear_tf", "idf", "k1", "b", "norm", "oov_column")


def build_weighting(options: WeightOptions, saved: Weighting | None = None) -> Weighting:
    """Typed options adjust a saved weighting, but a typed --weight starts afresh."""
    if saved is None:
        return _complete(options)
    starts_afresh = options.is_typed("weight") or (options.is_typed("sequence") and not saved.sequence)
    defaults = {} if starts_afresh else _as_options(saved)
    if options.is_typed("sequence_as"):
        defaults.pop("dtype", None)  # ids and vectors need different ones
    from_the_config = [name for name in names_of(WeightSettings) if not options.is_typed(name)]
    return _complete(options.without(from_the_config, "").defaulting(**defaults))


def _as_options(weighting: Weighting) -> dict[str, Any]:
    """The fewest options that give this weighting, so that what they imply can change with them."""
    kind = {"sequence": weighting.sequence} if weighting.sequence else {"weight": weighting.weight}
    implied = to_json(_complete(WeightOptions.of(kind)))
    return kind | {name: value for name, value in to_json(weighting).items() if value != implied[name]}


def _complete(options: WeightOptions) -> Weighting:
    options = options.one_of("sequence", "weight")
    if options.sequence is not None:
        options = options.without(_OF_BAGS, "with --sequence")
    else:
        options = options.without(["sequence_as"], "without --sequence")
    if options.sequence_as != "embed":
        options = options.without(["embeddings"], "without --sequence-as embed")
    elif options.embeddings is None:
        raise TextvecError("--sequence-as embed needs a table to look the ids up in. Give --embeddings FILE.")
    for name, weights in _WEIGHTS_THAT_TAKE.items():
        if options.weight not in weights and getattr(options, name) is not False:
            options = options.without([name], f"with --weight {options.weight}; it goes with {' or '.join(weights)}")
    if options.binary and options.sublinear_tf:
        options = options.one_of("binary", "sublinear_tf")

    settings: dict[str, Any] = {name: getattr(options, name) for name in names_of(WeightSettings)}
    settings.update(
        norm=options.norm or ("l2" if options.weight == "tfidf" else "none"), dtype=options.dtype or "int64"
    )
    weighting = Weighting(**settings)
    if weighting.has_fractions and np.dtype(weighting.dtype).kind != "f":
        if options.is_typed("dtype"):
            raise TextvecError(f"--dtype {weighting.dtype} cannot hold these weights. Use float32 or float64.")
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

"""From settings, and what a vocabulary has saved, to a weighting."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from textvec_cli.corpus.lines import line_blocks
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.model.weighting import Weighting
from textvec_cli.pipeline.settings import BAG_WEIGHTS, WEIGHTS, Settings
from textvec_cli.storage.embeddings import table_by_id, table_by_word
from textvec_cli.storage.settings_json import to_json

_WEIGHTS_THAT_TAKE = {
    "idf": ("tfidf",),
    "k1": ("bm25",),
    "b": ("bm25",),
    "oov_column": ("count", "relative"),
    "sublinear_tf": ("count", "tfidf"),
    "binary": ("count", "tfidf", "bm25"),
}


def build_weighting(settings: Settings, saved: Weighting | None = None) -> Weighting:
    """Typed options adjust a saved weighting, but a typed --weight starts afresh."""
    if saved is None:
        return _complete(settings)
    starts_afresh = "weight" in settings.typed or ("sequence" in settings.typed and not saved.sequence)
    defaults = {} if starts_afresh else _as_options(saved)
    if "sequence_as" in settings.typed:
        defaults.pop("dtype", None)  # ids and vectors need different ones
    return _complete(Settings(settings.typed, settings.given(["embeddings"]) | defaults))


def _as_options(weighting: Weighting) -> dict[str, Any]:
    """The fewest options that give this weighting, so that what they imply can change with them."""
    kind = {"sequence": weighting.sequence} if weighting.sequence else {"weight": weighting.weight}
    implied = to_json(_complete(Settings(kind)))
    return kind | {name: value for name, value in to_json(weighting).items() if value != implied[name]}


def _complete(settings: Settings) -> Weighting:
    settings = settings.one_of("sequence", "weight")
    if settings["sequence"] is not None:
        settings = settings.without(BAG_WEIGHTS, "with --sequence")
    else:
        settings = settings.without(["sequence_as"], "without --sequence")
    if settings["sequence_as"] != "embed":
        settings = settings.without(["embeddings"], "without --sequence-as embed")
    elif settings["embeddings"] is None:
        raise TextvecError("--sequence-as embed needs a table to look the ids up in. Give --embeddings FILE.")
    weight = settings.get("weight", "count")
    for name, weights in _WEIGHTS_THAT_TAKE.items():
        if weight not in weights and settings[name] is not False:
            settings = settings.without([name], f"with --weight {weight}; it goes with {' or '.join(weights)}")
    if settings["binary"] and settings["sublinear_tf"]:
        settings = settings.one_of("binary", "sublinear_tf")

    options = settings.given(name for name in WEIGHTS if name != "embeddings")
    options.setdefault("norm", "l2" if weight == "tfidf" else "none")
    weighting = Weighting(**options)
    if weighting.has_fractions and np.dtype(weighting.dtype).kind != "f":
        if "dtype" in settings.typed:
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

"""The public functions `load`, which opens a saved matrix, and `check`, which checks a corpus."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

from textvec_cli.api.conversions import as_options, as_scikit_learn_would
from textvec_cli.api.messages import in_pythons_words, require_known
from textvec_cli.api.signatures import CheckKeywords
from textvec_cli.checks.verdict import CheckReport as CheckReport
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.options.check import CheckOptions
from textvec_cli.options.reading import Execution, ReadingOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.word_lists import files_named_by
from textvec_cli.storage.loading import load_matrix
lazy from textvec_cli.tasks.check import check_corpus

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Dataset:
    """A saved matrix."""

    matrix: Any  #: sparse, as from `Vectorizer.transform`; for sequences of ids or embeddings, a NumPy array
    terms: list[str]  #: the name of each column or id, reserved ones included
    ids: list[str]
    labels: list[str | None]
    fields: dict[str, list[str | None]] = field(default_factory=dict)  #: those that the command's `--field` named
    documents: list[str] | None = None  #: if the rows are chunks, the id of the document that each was cut from


@in_pythons_words
def load(path: PathLike) -> Dataset:
    """Opens a `.npz` that `textvec vectorize` wrote."""
    saved = load_matrix(Source(os.fspath(path)))
    matrix, labels = as_scikit_learn_would(saved.to_array()), saved.values_of("label")
    return Dataset(matrix, saved.column_names, saved.ids, labels, saved.fields, saved.chunk_documents)


@in_pythons_words
def check(corpus: PathLike | Iterable[PathLike], **options: Unpack[CheckKeywords]) -> CheckReport:
    """Finds what is wrong with a corpus, as `textvec check` does and with its options. It prints nothing.

    `corpus`, `against` and `holdout` are paths. A failed rule raises no error, so look at the report's `passed`:

        assert textvec_cli.check("batch.jsonl", against="baseline.json", max={"duplicate": "1%"}).passed

    If the corpus is the reference, grown or edited, the report has `new_records` and `gone_records`, and each rule
    counts its `waived` findings. After `save_baseline`, look at `waived_secrets`.
    """
    require_known("check", options, CheckKeywords.__annotations__)
    paths = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    if hasattr(corpus, "shape") or not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TextvecError("check takes the path of a file or a folder. Save the records first, as JSON Lines or CSV.")
    values = {"jobs": 1, **options}
    if isinstance(limits := values.get("max"), Mapping):
        values["max"] = [f"{rule}={limit}" for rule, limit in limits.items()]
    verdict, reading = as_options(CheckOptions, values), as_options(ReadingOptions, values)
    sources, outputs = [Source(os.fspath(path)) for path in paths], verdict.values_of_kind("output")
    job = Job(sources, reading, as_options(Execution, values), files_named_by([verdict, reading]), outputs)
    return check_corpus(job, verdict)

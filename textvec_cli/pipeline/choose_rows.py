"""The steps between reading documents and counting rows, in their order."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from textvec_cli.corpus.documents import Documents, Shard, changed
from textvec_cli.corpus.reading import Reading
from textvec_cli.execution.runner import Runner
from textvec_cli.model.arrays import Array

if TYPE_CHECKING:
    from textvec_cli.corpus.labels import LabelFile


def chosen_documents(
    shards: Iterable[Shard],
    reading: Reading,
    labels: "LabelFile | None",
    screen: Callable[[Documents], Array] | None,
    runner: Runner,
) -> Iterator[Shard]:
    """Each document gets its fields. Then come the screen, `--where`, `--dedupe` and `--part`."""
    if labels:
        from textvec_cli.pipeline.choose_documents import with_labels

        shards = with_labels(shards, labels, runner)
    if pattern := reading.compiled_id_pattern:
        from textvec_cli.corpus.id_fields import with_fields_of_ids

        shards = changed(shards, partial(with_fields_of_ids, pattern=pattern, label_field=reading.label_name))
    if screen:
        shards = changed(shards, partial(_screened, screen=runner.share(screen).load))
    if reading.where:
        from textvec_cli.corpus.conditions import conditions_of, matching

        shards = changed(shards, partial(matching, conditions=conditions_of(reading)))
    if reading.dedupe or reading.part:
        from textvec_cli.pipeline.choose_documents import Chooser, hash_range

        shards = Chooser(reading.dedupe, hash_range(reading.part) if reading.part else None).choose(shards, runner)
    return iter(shards)


def _screened(documents: Documents, screen: Callable[[], Callable[[Documents], Array]]) -> Documents:
    return documents.kept(screen()(documents).tolist())

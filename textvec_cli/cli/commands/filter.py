from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import defines, switch
from textvec_cli.pipeline.settings import Settings

if TYPE_CHECKING:
    from textvec_cli.corpus.sources import Source

_FILES = [options.OUTPUT, switch("--compress", "Deflate a .npz."), options.FORCE, options.QUIET]


@defines("filter", "FILE", {"Files": _FILES, **options.FILTERS})
def command(sources: list[Source], settings: Settings) -> None:
    """Drop terms from a vocabulary or a count matrix, and write the same kind of file.

    A word rule drops every term that holds such a word. A matrix goes by its vocabulary's counts, so a train
    and a test matrix keep the same columns.

    Examples:
        textvec vocab corpus/ | textvec filter - --max-df 85% > vocab.json
        textvec filter corpus.npz --stop-words english -o smaller.npz
    """
    from textvec_cli.cli import steps
    from textvec_cli.model.matrix import Matrix
    from textvec_cli.model.rules import protecting
    from textvec_cli.model.selection import narrow
    from textvec_cli.pipeline.inputs import load_saved
    from textvec_cli.pipeline.outputs import MatrixOutput, refuse_matrix_name
    from textvec_cli.pipeline.text_options import late_rules

    [source] = sources
    steps.require_safe_outputs(sources, settings)
    saved = load_saved(source)
    vocabulary = saved.vocabulary if isinstance(saved, Matrix) else saved
    narrowed = narrow(vocabulary, late_rules(settings, protecting(vocabulary.analyzer, vocabulary.filters)))
    if isinstance(saved, Matrix):
        to_stdout = settings.defaulting(output=settings.get("output", "-"))
        output = MatrixOutput(to_stdout, sources, saved.weighting)
        steps.deliver_matrix(saved.recast(f"{source}: filter", narrowed, saved.weighting), output, settings)
    else:
        settings.without(["compress"], "on a vocabulary")
        refuse_matrix_name(settings["output"])
        steps.deliver_vocabulary(narrowed, [], settings)

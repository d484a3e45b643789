"""`textvec similar`: its options, and neighbours or pairs as a table."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace

from textvec_cli.cli import summaries, tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.summaries import Fact
from textvec_cli.cli.tables import Column, DataTable
from textvec_cli.cli.terminal import Block, Facts, Heading, Table, show, show_json
from textvec_cli.errors import plural
from textvec_cli.options.looking import SimilarOptions
from textvec_cli.options.output import TableReport
from textvec_cli.storage.atomic import write_outputs
lazy from textvec_cli.analysis.neighbours import NearestGroups
lazy from textvec_cli.analysis.pairs import Pairs
lazy from textvec_cli.cli.figures import figure_format, tree_figure
lazy from textvec_cli.execution.runner import no_progress
lazy from textvec_cli.model.matrix import Matrix
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.storage.tables import FieldValues, Values, with_fields
lazy from textvec_cli.tasks.similar import Answer, Similarity, settled


@defines("MATRIX", ("doc", "text", "queries", "pairs", "by", "top", "metric", "tsv"), ["field"], reads_corpus=True)
def command(job: Job, options: SimilarOptions, report: TableReport) -> None:
    """Search a matrix, find the documents or groups nearest to a document, list near-duplicates, or draw a tree.

    Examples:
        textvec similar bm25.npz --text "a slow, beautiful film" --top 5
        textvec similar bm25.npz --queries questions.txt --lines -o hits.tsv
        textvec similar tfidf.npz --pairs 0.9
        textvec similar style.npz --doc unsigned.txt --metric delta --by label
    """
    options, report = settled(options), tables.settled(report)
    has_query = (options.doc, options.text, options.queries) != (None, None, None)
    if not has_query and options.pairs is None:
        report = report.without(["tsv", "output"], "on a tree", _ALL_DISTANCES)
    if options.plot:
        figure_format(options.plot)
    if has_query and sys.stdout.isatty() and not (report.output or report.json):  # a bar would run into the answers
        job = replace(job, progress=lambda: nullcontext(no_progress))
    similarity = Similarity(job, options)
    facts = summaries.without_value_facts(similarity.without_value, options.by or "")
    if options.plot:
        write_outputs([(options.plot, tree_figure(tree := similarity.tree(), options.plot))])
        facts.append(("plot", options.plot))
    if options.pairs is not None:
        _present_pairs(similarity.pairs(options.pairs), facts, report)
    elif similarity.has_many_queries:
        _present_many(similarity, options, facts, report)
    elif has_query:
        _present_one(similarity, options, facts, report)
    else:
        title = f"A tree of {plural(len(tree.leaves), 'group' if tree.by else 'document')} by {tree.metric}"
        summaries.report(tree, [Heading(title), Facts(facts)], report)


_HEADER = ("query", "rank", "id", "score")
_ALL_DISTANCES = "For a table of distances, use --doc '*'; for those between groups, on a matrix made with --group-by."
_NO_WORD = "`inspect --why WORD` says why a word has no column"


def _present_one(similarity: Similarity, options: SimilarOptions, facts: list[Fact], output: TableReport) -> None:
    [answer] = similarity.answers()
    hits = [_shown(answer, similarity.matrix)] if answer.neighbours else []
    facts += [] if hits else [("no hits", f"1 query, whose words are in no row; {_NO_WORD}")]
    blocks: list[Block] = [*hits, *[Facts(facts)] * bool(facts)]
    tables.report(
        answer, _table([answer], similarity.matrix, options), _title(answer), blocks, output, facts, essentials=hits
    )


def _present_many(similarity: Similarity, options: SimilarOptions, facts: list[Fact], output: TableReport) -> None:
    with closing(similarity.answers()) as found:
        answers = list(found) if output.json else found
        if path := tables.table_path(output):
            _table(answers, similarity.matrix, options).write(path)
        elif not output.json:
            for answer in (answer for answer in answers if answer.neighbours):
                show([_title(answer), _shown(answer, similarity.matrix), Table((), [], "")], sys.stdout)
    if output.json:
        show_json({"metric": similarity.metric, "without_hits": similarity.without_hits, "queries": answers})
        return
    queries, without_hits = similarity.queries, similarity.without_hits
    noun = "query" if queries == 1 else "queries"
    title = f"{queries:,} {noun} by {similarity.metric}, {without_hits:,} with no hits"
    if queries == 1 and options.queries:
        facts.append(("hint", "for a text file with a query on each line, add --lines"))
    facts += [fact for fact in summaries.reading_facts(similarity.reading) if fact[0] != "hint"]
    tables.summarize_table(Heading(title), facts, output)


def _present_pairs(report: Pairs, facts: list[Fact], output: TableReport) -> None:
    title = Heading(f"{plural(report.found, 'pair')} with a cosine of at least {report.threshold:g}")
    first, second, cosine = Column("first", "first"), Column("second", "second"), Column("cosine", "cosine", ".4f")
    pairs = report.pairs
    values = [first.values(pairs), range(1, len(pairs) + 1), second.values(pairs), cosine.values(pairs)]
    is_shown = pairs and not (output.json or tables.table_path(output))
    listed = [tables.shown([cosine, first, second], pairs)] if is_shown else []
    blocks: list[Block] = [*listed, *[Facts(facts)] * bool(facts)]
    tables.report(report, DataTable.of_batches(_HEADER, [values]), title, blocks, output, facts, essentials=listed)


def _title(answer: Answer) -> Heading:
    return Heading(f"Nearest to {answer.query}")


def _columns(answer: Answer) -> tuple[Column, Column, Column]:
    """The name of a neighbour, its score, and what else is known of it."""
    score = Column("score", answer.metric, ".4f")
    if isinstance(answer, NearestGroups):
        return Column("name", answer.by), score, Column("documents", "documents", ",")
    return Column("id", "id"), score, Column("label", "label" * any(each.label for each in answer.neighbours))


def _shown(answer: Answer, matrix: Matrix) -> Table:
    name, score, other = _columns(answer)
    header, rows, align = tables.shown([score, name, other], answer.neighbours)
    fields = _fields_of(answer, matrix)
    rows = [[*row, *(values[at] or "" for values in fields.values())] for at, row in enumerate(rows)]
    return Table([*header, *fields], rows, align + "<" * len(fields))


def _fields_of(answer: Answer, matrix: Matrix) -> dict[str, FieldValues]:
    """The values of the matrix's saved fields for each neighbour. A group has none."""
    if isinstance(answer, NearestGroups):
        return {}
    rows = [each.row for each in answer.neighbours]
    return {name: FieldValues(map(matrix.fields[name].__getitem__, rows)) for name in matrix.other_fields}


def _table(answers: Iterable[Answer], matrix: Matrix, options: SimilarOptions) -> DataTable:
    def batch(answer: Answer) -> Sequence[Values]:
        hits = answer.neighbours
        return [
            [answer.query] * len(hits),
            range(1, len(hits) + 1),
            *(column.values(hits) for column in _columns(answer)),
            *_fields_of(answer, matrix).values(),
        ]

    header = [*_HEADER, "documents"] if options.by else with_fields([*_HEADER, "label"], matrix.other_fields)
    return DataTable.of_batches(header, map(batch, answers))

"""`textvec vocab`: its options, and the delivery of the fitted or merged vocabulary."""

from __future__ import annotations

from textvec_cli.cli.command import defines
from textvec_cli.options.declare import switch
from textvec_cli.options.output import OutputFile, Summary
from textvec_cli.options.vectorizing import TermOptions
lazy from textvec_cli.cli.delivery import deliver_vocabulary
lazy from textvec_cli.cli.summaries import reading_facts
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.storage.replacing import refuse_matrix_name
lazy from textvec_cli.tasks.vocab import fit_corpus, merge_vocabularies


class VocabularyFile(OutputFile):
    merge: bool = switch("The inputs are vocabularies: add them up, in order.")


@defines("CORPUS...", ("output", "merge", "min_df", "stop_words", "ngram_range", "text_field"), reads_corpus=True)
def command(job: Job, file: VocabularyFile, options: TermOptions, summary: Summary) -> None:
    """Count the terms of documents, and write the vocabulary as JSON.

    A CORPUS is a folder, a text file, a file of records, or - for standard input.

    Examples:
        textvec vocab corpus/ --min-df 5 -o vocab.json
        zcat docs.jsonl.gz | textvec vocab - | textvec zipf -
        textvec vocab --merge 2025.json 2026.json --min-df 5 -o both.json
    """
    refuse_matrix_name(file.output)
    vocabulary, reading = (merge_vocabularies if file.merge else fit_corpus)(job, options)
    deliver_vocabulary(vocabulary, reading_facts(reading), file, summary)

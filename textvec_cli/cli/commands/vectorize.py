"""`textvec vectorize`: its options, and the summary of the matrix that it wrote."""

from __future__ import annotations

from textvec_cli.cli.command import defines
from textvec_cli.options.output import MatrixFile, Summary
from textvec_cli.options.vectorizing import MatrixOptions
lazy from textvec_cli.cli.summaries import show_written
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.vectorize import vectorize


@defines(
    "CORPUS...", ("output", "vocab", "min_df", "stop_words", "ngram_range", "weight", "text_field"), reads_corpus=True
)
def command(job: Job, file: MatrixFile, options: MatrixOptions, summary: Summary) -> None:
    """Turn documents into a matrix, X.npz, and its vocabulary, X.vocab.json.

    A CORPUS is a folder, a text file, a file of records (JSON, CSV, TSV, a workbook, Parquet, Arrow), or
    - for standard input. Given a count matrix instead, it writes that with new weights.

    -o takes a .npz, .mtx, .svmlight, .csv or .tsv, and the default is CORPUS.npz.

    Examples:
        textvec vectorize --min-df 5 corpus/
        textvec vectorize test/ --vocab corpus.vocab.json
        textvec vectorize reviews.csv --text-field review --weight tfidf
        textvec vectorize corpus.npz --weight bm25 -o bm25.npz
    """
    show_written(vectorize(job, options, file), summary)

"""`textvec vectorize`: its options, and the summary of the matrix that it wrote."""

from __future__ import annotations

from textvec_cli.cli.command import defines
from textvec_cli.options.output import MatrixFile, Report
from textvec_cli.options.vectorizing import MatrixOptions
lazy from textvec_cli.cli.summaries import show_written
lazy from textvec_cli.cli.terminal import show_json
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.vectorize import Written, vectorize


@defines(
    "CORPUS...", ("output", "vocab", "min_df", "stop_words", "ngram_range", "weight", "text_field"), reads_corpus=True
)
def command(job: Job, file: MatrixFile, options: MatrixOptions, report: Report) -> None:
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
    if file.output == "-":
        report = report.without(["json"], "with -o -, which takes standard output for the matrix")
    written = vectorize(job, options, file)
    if report.json:
        show_json(_as_json(written))
    else:
        show_written(written, report)


def _as_json(written: Written) -> dict[str, object]:
    """The keys that `inspect` has too mean the same."""
    reading = written.reading and {
        "text_fields": written.reading.text_fields,
        "skipped_files": written.reading.skipped_files,
        "left_out": {
            kind: number for kind, number in vars(written.reading.notes.left_out).items() if kind != "flagged"
        },
    }
    return {
        "file": written.path,
        "files_beside": written.files_beside,
        "shape": written.shape,
        "matrix": written.matrix,
        "vocabulary": written.vocabulary,
        "reading": reading,
    }

"""The options that say where results go, and what is printed."""

from textvec_cli.options.declare import Options, option, switch


class OutputFile(Options):
    title = "Files"

    output: str | None = option("output", "FILE", "Write here; - is standard output.", flag="-o --output")
    force: bool = switch("Replace files that belong to another run, but never an input.")


class MatrixFile(OutputFile):
    compress: bool = switch("Deflate a .npz.")


class Summary(Options):
    title = "Output"

    quiet: bool = switch("Print no summary.", flag="-q --quiet")


class Report(Summary):
    json: bool = switch("Print the report as JSON.")


class ReportWithTable(Report):
    """For a command whose answer is a table. Each subclass says what else `-o` may write."""

    tsv: bool = switch("Print only the table, tab-separated.")
    output: str | None = None


class TableReport(ReportWithTable):
    output: str | None = option("output", "FILE", "Write the table as a .tsv or a .csv.", flag="-o --output")


class ListReport(ReportWithTable):
    output: str | None = option(
        "output", "FILE", "Write the table as a .tsv or a .csv; any other name gets a word list.", flag="-o --output"
    )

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

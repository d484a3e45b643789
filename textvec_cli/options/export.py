"""The options of `export`."""

from textvec_cli.options.declare import Options, option, switch


class ExportOptions(Options):
    title = "Export"

    output: str | None = option(
        "output", "FILE", "A .jsonl, .csv, .tsv, .parquet or .txt (default: standard output).", flag="-o --output"
    )
    findings: str | None = option(
        "input", "FINDINGS", "Leave out the records in which `check` found an error.", once=True, flag="--without"
    )
    without_rule: tuple[str, ...] = option("text", "RULE", "And those with this warning; repeatable.", repeatable=True)
    mend: bool = switch("Repair garbled text, where the result is surely right.")
    verbatim: bool = switch("Put no apostrophe before a cell that a spreadsheet would run.")
    tokens: bool = switch("Write the kept words in place of the text.")

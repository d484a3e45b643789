"""The options of `keywords`."""

from textvec_cli.options.declare import Options, choice, option, whole_number


class KeywordOptions(Options):
    title = "Comparing"

    by: str = option("text", "FIELD", "Compare the values of this field (default: label).", "label", once=True)
    method: str = choice(("welch", "log-likelihood", "chi2"), "welch (default), log-likelihood or chi2.", "welch")
    top: int = whole_number("N", "Terms to list for each group (default: 10).", 10)
    output: str | None = option("output", "FILE", "Also write the terms as a list for --only.", flag="-o --output")
    plot: str | None = option("output", "FILE", "Also draw bars as a .png, .svg or .pdf.")

"""The options of `phrases` and `kwic`."""

from textvec_cli.options.declare import Options, choice, option, whole_number


class PhraseOptions(Options):
    title = "Choosing"
    method: str = choice(("llr", "npmi"), "llr (default) favours frequent pairs; npmi, exclusive ones.", "llr")
    top: int = whole_number("K", "Take the K best (default: 50).", 50)
    at_least: int = option(
        "integer",
        "N",
        "Take only pairs that occur N times or more (default: 5).",
        5,
        bounds=(1, 2**31 - 1),
        flag="--min-tf",
    )


class KwicOptions(Options):
    title = "Showing"
    width: int = whole_number("N", "Characters of context on each side (default: 30).", 30, least=0, most=10_000)
    top: int | None = whole_number("N", "Show only the first N uses.")

"""The options that drop words and columns."""

from textvec_cli.options.declare import Options, WordList, choice, option, whole_number

RANKINGS = ("tf", "df", "mean-share")
_AMOUNT = "int | float | str"
RANK_BY_HELP = "Rank by tf (total count, the default), df (documents) or mean-share."


class WordRules(Options):
    title = "Word rules, which drop words before terms are made"
    position = 1

    min_length: int | None = whole_number("N", "Drop shorter words (default: 2 for word, tweet and sklearn, else 1).")
    max_length: int | None = whole_number("N", "Drop longer words (default: 1000; none for sklearn).")
    stop_words: tuple[WordList, ...] = option(
        "list",
        "LIST",
        "Drop the words of a file or a built-in list (english, snowball, nltk, roman, german, ...); repeatable.",
        repeatable=True,
    )
    drop: tuple[WordList, ...] = option(
        "words", "WORDS", "Drop these comma-separated words; repeatable.", repeatable=True
    )
    always_keep: tuple[WordList, ...] = option(
        "words", "WORDS", "Exempt these from every rule; repeatable.", repeatable=True
    )


class ColumnRules(Options):
    """The rules apply in the order of these fields. Each has a module of its name in `model/column_rules/`."""

    title = "Column rules, which drop terms, in this order"
    position = 2

    only: tuple[WordList, ...] = option("list", "LIST", "Keep only the listed terms; repeatable.", repeatable=True)
    drop_pattern: tuple[str, ...] = option(
        "text", "REGEX", "Drop terms that match in full; repeatable.", repeatable=True
    )
    min_df: str | None = option(
        "text", "X", "Keep terms in at least X documents: a count (5) or a share (0.05, 5%).", python_type=_AMOUNT
    )
    max_df: str | None = option("text", "X", "Keep terms in at most X documents.", python_type=_AMOUNT)
    max_sparsity: str | None = option(
        "text", "SHARE", "Drop terms absent from this share of the documents, or more.", python_type=_AMOUNT
    )
    min_tf: int | None = whole_number("N", "Keep terms that occur at least N times.")
    drop_top: int | None = whole_number("K", "Drop the K highest terms.")
    max_features: str | None = option(
        "text", "N", "Keep the N highest terms; elbow finds an N.", python_type="int | Literal['elbow']"
    )


class Rules(ColumnRules, WordRules):
    rank_by: str = choice(RANKINGS, RANK_BY_HELP, "tf")

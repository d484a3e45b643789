"""The options of the commands that look at a corpus or at saved files."""

from textvec_cli.options.declare import Options, WordList, choice, option, switch, whole_number
from textvec_cli.options.vectorizing import RANK_BY_HELP, RANKINGS

CHECKS_TITLE = "Checks (exit 1 if any fails)"
EVERY_ROW = "*"  # for --doc


class Looks(Options):
    title = "Closer looks"

    slice: tuple[str, ...] = option(
        "text",
        "A:B:STEP",
        "List these columns, or ranks with --rank-by: 10:20, -5:, ::2000; repeatable.",
        repeatable=True,
    )
    top: int | None = whole_number("N", "List the N highest terms; with --doc, those of the row.")
    rank_by: str | None = choice(RANKINGS, RANK_BY_HELP)
    doc: tuple[str, ...] = option(
        "text", "ID", "Show a document's row, or with '*' every row; repeatable.", repeatable=True
    )
    sweep: bool = switch("Show the columns left at each --min-df.")
    why: tuple[str, ...] = option(
        "text", "WORD", "Say why a word has a column, or has none; repeatable.", repeatable=True
    )
    corpus: tuple[str, ...] = option("input", "CORPUS", "With --why: count the word here; repeatable.", repeatable=True)


class InspectOptions(Looks):
    title = CHECKS_TITLE

    vocab: str | None = option("input", "FILE", "Check that the matrix belongs to this vocabulary.", once=True)
    expect_shape: str | None = option("text", "SHAPE", "ROWSxCOLUMNS, each a number, LOW..HIGH or *.", once=True)
    expect_term: tuple[str, ...] = option("words", "WORDS", "These must have columns; repeatable.", repeatable=True)
    forbid_term: tuple[str, ...] = option("words", "WORDS", "These must have none; repeatable.", repeatable=True)
    max_empty: str | None = option("text", "X", "Most rows with no term: a count or a share.", once=True)
    max_oov: str | None = option("text", "X", "Most unknown words.", once=True)
    max_duplicates: str | None = option("text", "X", "Most rows whose text is in an earlier row.", once=True)
    max_skipped: str | None = option("text", "X", "Most broken records that were skipped.", once=True)


class CompareScope(Options):
    title = "Scope"

    new_only: bool = switch("Look only at B's texts that are not in A.")
    top: int = whole_number("N", "Terms and examples to list (default: 10).", 10)


class CompareOptions(CompareScope):
    title = CHECKS_TITLE

    max_oov: str | None = option("text", "X", "Most words of B unknown to A: a count or a share.", once=True)
    max_drift: str | None = option("text", "BITS", "Most divergence over chance, from 0 to 1.", once=True)
    max_overlap: str | None = option("text", "X", "Most texts of B that are also in A.", once=True)


class SimilarOptions(Options):
    title = "Questions"

    doc: str | None = option("text", "ID", "Find the documents nearest to this one, or with '*' to each.", once=True)
    text: str | None = option("text", "TEXT", "Find the documents nearest to this text.", once=True)
    queries: str | None = option("input", "CORPUS", "Find those nearest to each of these texts.", once=True)
    pairs: float | None = option(
        "real", "COSINE", "List all pairs at least this alike, as in 0.9.", bounds=(0, 1), once=True
    )
    by: str | None = option("text", "FIELD", "Compare with groups: label, a saved field, or date:month.", once=True)
    plot: str | None = option("output", "FILE", "Draw a dendrogram as a .png, .svg or .pdf.")
    top: int | None = whole_number("K", "How many to list for a query (default: 10; with --pairs, all).")
    metric: str | None = choice(
        ("cosine", "dot", "euclidean", "delta"),
        "cosine (default), dot (the default for BM25), euclidean, or delta (Burrows, for authorship).",
    )


class EvaluateOptions(Options):
    title = "Holding out"

    test: tuple[str, ...] = option(
        "input", "MATRIX", "Score on this held-out matrix; give one for each MATRIX, in order.", repeatable=True
    )
    folds: int = whole_number("K", "Without --test, cross-validate (default: 5).", 5, least=2)
    keep_together: str | None = option("text", "FIELD", "Keep the rows with one value of it in one fold.", once=True)
    seed: int = whole_number("N", "Seed of the folds (default: 0).", 0, least=0)


class StopListOptions(Options):
    title = "Choosing"

    method: str = choice((*RANKINGS, "information"), "Rank by tf (default), mean-share, df or information.", "tf")
    top: int = whole_number("K", "Take the K best (default: 25).", 25)
    at_least: str | None = option("text", "X", "Or take all in at least X documents, as in 85%.", flag="--min-df")
    excepted: tuple[WordList, ...] = option(
        "list", "LIST", "Pass over the words of this list; repeatable.", repeatable=True, flag="--except"
    )
    built_in: str | None = option("text", "NAME", "Print a built-in list instead.", once=True, flag="--list")


class KeywordOptions(Options):
    title = "Comparing"

    by: str = option(
        "text",
        "FIELD",
        "Compare the values of this field, or bins as in date:year (default: label).",
        "label",
        once=True,
    )
    method: str = choice(
        ("welch", "log-likelihood", "llr", "chi2"), "welch (default), log-likelihood (or llr), or chi2.", "welch"
    )
    top: int = whole_number("N", "Terms to list for each group (default: 10).", 10)
    plot: str | None = option("output", "FILE", "Also draw bars as a .png, .svg or .pdf.")


class PhraseOptions(Options):
    title = "Choosing"
    method: str = choice(
        ("llr", "log-likelihood", "npmi"),
        "llr or log-likelihood (default) favours frequent pairs; npmi, exclusive ones.",
        "llr",
    )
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

"""The values that options may take. They are apart from the code for them so that `--help` needs no NumPy."""

RANKINGS = ("tf", "df", "mean-share")
WEIGHTS = ("count", "relative", "tfidf", "bm25")
IDFS = ("smooth", "unsmoothed", "plain")
NORMS = ("l1", "l2", "none")
DTYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64")
SEQUENCE_FORMS = ("ids", "one-hot", "multi-hot", "embed")

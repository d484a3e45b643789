"""A module for each command. It declares its options, calls one task, and shows the report.

Tasks and views are imported late, so that `--help` needs no NumPy.
"""

COMMANDS = {
    "vectorize": "Turn documents into a matrix and its vocabulary.",
    "vocab": "Count the terms of documents, or merge vocabularies.",
    "filter": "Drop terms from a vocabulary or a count matrix.",
    "inspect": "Summarize a file, explain a word, or run checks for CI.",
    "zipf": "Plot counts against ranks, and suggest cut-offs.",
    "stopwords": "Derive a stop list from a corpus, or print a built-in one.",
    "keywords": "List the terms that set each group of documents apart.",
    "phrases": "Find the pairs of words that belong together.",
    "kwic": "Show each use of a word in its context.",
    "similar": "Find the nearest documents, or near-duplicates.",
    "compare": "Measure drift and leakage between two files.",
    "evaluate": "Score matrices with a baseline classifier.",
    "check": "Find what is wrong with a corpus, record by record.",
    "export": "Write documents back out, without the unwanted ones.",
}

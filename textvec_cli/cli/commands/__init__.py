"""A module for each command. It declares its options, calls one task, and shows the report.

Tasks and views are imported late, so that `--help` needs no NumPy.
"""

COMMANDS_BY_GROUP = {
    "Build": {
        "vectorize": "Turn documents into a matrix and its vocabulary.",
        "vocab": "Count the terms of documents, or merge vocabularies.",
        "filter": "Drop terms from a vocabulary or a count matrix.",
    },
    "Look": {
        "zipf": "Plot counts against ranks, and suggest cut-offs.",
        "inspect": "Summarize a file, explain a word, or test its shape.",
        "keywords": "List the terms that set each group of documents apart.",
        "kwic": "Show each use of a word in its context.",
        "phrases": "Find the pairs of words that belong together.",
        "stopwords": "Derive a stop list from a corpus, or print a built-in one.",
        "similar": "Find the nearest documents or groups, or draw a tree.",
        "evaluate": "Score matrices with a baseline classifier.",
    },
    "Check": {
        "check": "Find what is wrong with a corpus, record by record.",
        "export": "Write documents back out, without the unwanted ones.",
        "compare": "Measure drift and leakage between two files.",
    },
}
COMMANDS = {name: summary for group in COMMANDS_BY_GROUP.values() for name, summary in group.items()}

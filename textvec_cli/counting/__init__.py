"""The engine that counts tokens.

A piece is a stretch of text between separators, and usually one word. Python code runs once for each distinct piece,
and NumPy does all the work that is needed for each token. See docs/architecture.md.
"""

lazy from textvec_cli.counting.lexicon import Lexicon
lazy from textvec_cli.counting.phrase_lexicons import DictionaryLexicon, PhraseLexicon
lazy from textvec_cli.text.analyzer import Analyzer


def lexicon_for(analyzer: Analyzer) -> Lexicon:
    """Returns the kind of lexicon that the analyzer needs. It is the way into the engine."""
    if analyzer.phrases or analyzer.dictionary:
        return DictionaryLexicon(analyzer) if analyzer.dictionary else PhraseLexicon(analyzer)
    return Lexicon(analyzer)

"""Which lexicon an analyzer needs."""

from textvec_cli.counting.lexicon import Lexicon
from textvec_cli.text.analyzer import Analyzer


def lexicon_for(analyzer: Analyzer) -> Lexicon:
    if not (analyzer.phrases or analyzer.dictionary):
        return Lexicon(analyzer)
    from textvec_cli.counting.in_context import DictionaryLexicon, PhraseLexicon

    return DictionaryLexicon(analyzer) if analyzer.dictionary else PhraseLexicon(analyzer)

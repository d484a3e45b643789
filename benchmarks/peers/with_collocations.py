"""The best pairs of words, from NLTK or gensim. Usage: with_collocations.py nltk|gensim CORPUS.jsonl"""

import json
import re
import sys

library, source = sys.argv[1:]
with open(source, encoding="utf-8") as lines:
    documents = [re.findall(r"\w+", json.loads(line)["text"].lower()) for line in lines]
if library == "nltk":
    from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

    finder = BigramCollocationFinder.from_documents(documents)
    finder.apply_freq_filter(5)
    print(finder.nbest(BigramAssocMeasures.likelihood_ratio, 50))
else:
    from gensim.models.phrases import Phrases

    scores = Phrases(documents, min_count=5, threshold=0, scoring="npmi").export_phrases()
    print(sorted(scores, key=scores.get)[-50:])

"""The best pairs of words, from NLTK. Usage: with_collocations.py CORPUS.jsonl"""

import json
import re
import sys

from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

with open(sys.argv[1], encoding="utf-8") as lines:
    documents = [re.findall(r"\w+", json.loads(line)["text"].lower()) for line in lines]
finder = BigramCollocationFinder.from_documents(documents)
finder.apply_freq_filter(5)
print(finder.nbest(BigramAssocMeasures.likelihood_ratio, 50))

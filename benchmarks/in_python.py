"""Times a call inside Python, and prints the seconds. Usage: in_python.py textvec|sklearn CALL INPUT OPTIONS_AS_JSON

CALL is `fit_transform`, `transform`, `one` (twenty words, again and again), or how many texts to transform at a time.
"""

import json
import sys
from timeit import timeit

library, call, source, options = sys.argv[1:]
if library == "textvec":
    from textvec_cli import Vectorizer
else:
    from sklearn.feature_extraction.text import CountVectorizer as Vectorizer

with open(source, encoding="utf-8") as lines:
    texts = [json.loads(line)["text"] for line in lines] if source.endswith(".jsonl") else list(lines)
vectorizer = Vectorizer(min_df=5, **json.loads(options))
vectorizer.fit_transform(texts[:100])  # a program pays for late imports only once
method = vectorizer.fit_transform if call == "fit_transform" else vectorizer.fit(texts).transform
if call == "one":
    batches = [[" ".join(texts[0].split()[:20])]] * 2000
elif call.isdigit():
    batches = [texts[at : at + int(call)] for at in range(0, len(texts), int(call))][:200]
else:
    batches = [texts]
remaining = iter(batches)
print(timeit(lambda: method(next(remaining)), "gc.enable()", number=len(batches)) / len(batches))

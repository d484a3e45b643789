"""Times a call inside Python, and prints the seconds. Usage: in_python.py textvec|sklearn CALL INPUT OPTIONS_AS_JSON

CALL is `fit_transform`, which counts; or `transform` or a number of texts to transform at a time, which give tf-idf.
"""

import json
import sys
from timeit import timeit

library, call, source, options = sys.argv[1:]
options = {"min_df": 5, **json.loads(options)}
if library == "textvec":
    from textvec_cli import Vectorizer

    vectorizer = Vectorizer(weight="count" if call == "fit_transform" else "tfidf", **options)
else:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    vectorizer = (CountVectorizer if call == "fit_transform" else TfidfVectorizer)(**options)

with open(source, encoding="utf-8") as lines:
    texts = [json.loads(line)["text"] for line in lines] if source.endswith(".jsonl") else list(lines)
vectorizer.fit_transform(texts[:100])  # a program pays for late imports only once
method = vectorizer.fit_transform if call == "fit_transform" else vectorizer.fit(texts).transform
size = int(call) if call.isdigit() else len(texts)
batches = [texts[at : at + size] for at in range(0, len(texts), size)][:1000]
remaining = iter(batches)
print(timeit(lambda: method(next(remaining)), "gc.enable()", number=len(batches)) / len(batches))

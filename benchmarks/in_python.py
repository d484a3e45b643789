"""Times one call inside Python, and prints the seconds. Usage: in_python.py textvec|sklearn fit|transform INPUT"""

import sys
import timeit

library, call, source = sys.argv[1:]
if library == "textvec":
    from textvec_cli import Vectorizer
else:
    from sklearn.feature_extraction.text import CountVectorizer as Vectorizer

with open(source, encoding="utf-8") as lines:
    texts = list(lines)
vectorizer = Vectorizer(min_df=5)
vectorizer.fit_transform(texts[:100])  # a program pays for late imports only once
seconds = timeit.timeit(lambda: vectorizer.fit_transform(texts), "gc.enable()", number=1)
if call == "transform":
    one_short_text = [" ".join(texts[0].split()[:20])]
    seconds = timeit.timeit(lambda: vectorizer.transform(one_short_text), "gc.enable()", number=2000) / 2000
print(seconds)

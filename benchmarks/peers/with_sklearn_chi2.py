"""The script that `textvec keywords` replaces. Usage: with_sklearn_chi2.py INPUT.jsonl"""

import json
import sys

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2

with open(sys.argv[1], encoding="utf-8") as lines:
    records = [json.loads(line) for line in lines]
vectorizer = CountVectorizer(min_df=5)
matrix = vectorizer.fit_transform(record["text"] for record in records)
scores, _ = chi2(matrix, [record["label"] for record in records])
print(*vectorizer.get_feature_names_out()[(-scores).argsort()[:20]])

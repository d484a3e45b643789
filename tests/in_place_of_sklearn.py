"""A pytest plugin that puts our vectorizers in the place of scikit-learn's, with the engine counting any text."""

from sklearn.feature_extraction import text

import textvec_cli.sklearn as ours
from textvec_cli.sklearn import route

route.FEWEST_CHARACTERS = 0
text.CountVectorizer, text.TfidfVectorizer = ours.CountVectorizer, ours.TfidfVectorizer
text.HashingVectorizer = ours.HashingVectorizer

engine_runs = 0


def counting_runs(*arguments):
    global engine_runs
    documents, terms = route.find_terms(*arguments)
    engine_runs += terms is not None
    return documents, terms


ours.find_terms = counting_runs


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"The engine ran {engine_runs} times.")

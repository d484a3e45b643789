"""A message that reaches Python names keywords, and its advice can be pasted."""

import ast
import re

import pytest
from support import SAMPLES, sample_texts, write
from test_structure import FILES, imports_of, layer_of

import textvec_cli
from textvec_cli import TextvecError, Vectorizer
from textvec_cli.errors import in_python

TEXTS = sample_texts()
#: The functions that write flags: ours, or those of pip.
SPELLERS = {"textvec_cli.errors": ("named", "_install_command"), "textvec_cli.options.declare": ("flag_of",)}
SPELLERS["textvec_cli.storage.replacing"] = ("_refusal",)  # only commands replace files by these rules


def modules_that_python_reaches():
    imported, waiting = set(), {"textvec_cli.api"}
    while waiting:
        imported |= waiting
        waiting = {name for module in waiting for name in imports_of(module) if name in FILES} - imported
    # The other layers count whole, since formats and column rules are imported by name.
    only_if_imported, never = ("tasks", "storage"), ("cli", "analysis", "options", "__main__")
    return [
        name
        for name in FILES
        if name in SPELLERS or (name in imported if layer_of(name) in only_if_imported else layer_of(name) not in never)
    ]


def flags_in(node, spellers=()):
    """The strings that hold a flag, apart from docstrings and whole commands between backticks."""
    is_a_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_a_docstring or (isinstance(node, ast.FunctionDef) and node.name in spellers):
        return []
    children, text = list(ast.iter_child_nodes(node)), ""
    if isinstance(node, ast.JoinedStr):
        text = "".join(part.value if isinstance(part, ast.Constant) else "name" for part in children)
        children = [part for part in children if not isinstance(part, ast.Constant)]
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        text = node.value
    found = [f"{node.lineno}: {text}"] if re.search(r"(?<![\w!-])--[a-z]", re.sub("`[a-z][^`]*`", "", text)) else []
    return found + [each for child in children for each in flags_in(child, spellers)]


def test_the_search_finds_flags():
    source = '''"""--doc"""\na = "Use --b."\nc = f"--{a}"\nd = f"{e('--f')}"\ng = "`textvec h --i`"\nj = "`--k`"'''
    assert [found[0] for found in flags_in(ast.parse(source))] == list("2346")
    assert {"textvec_cli.tasks.check", "textvec_cli.corpus.formats.jsonl"} <= set(modules_that_python_reaches())


def test_no_message_spells_a_flag_itself():
    found = [
        f"{name}:{each}"
        for name in modules_that_python_reaches()
        for each in flags_in(ast.parse(FILES[name].read_text("utf-8")), SPELLERS.get(name, ()))
    ]
    assert not found, "Write these with `named` or `spelled`:\n" + "\n".join(found)


def message_of(call, *arguments, **options):
    with pytest.raises(TextvecError) as caught:
        call(*arguments, **options)
    assert not re.search(r"(?<!\w)--[a-z]", str(caught.value))
    assert not in_python.get()
    return str(caught.value)


def last_advice(message):
    """The last run of keywords in a message, as Python reads it."""
    keyword = r"""\w+=(?:'[^']*'|"[^"]*"|\([^)]*\)|\[[^]]*\]|\{[^}]*\}|\w+(?:\.\d+)?)"""
    call = ast.parse(f"f({re.findall(f'{keyword}(?:, {keyword})*', message)[-1]})", mode="eval").body
    return {each.arg: ast.literal_eval(each.value) for each in call.keywords}


def fit(texts, **options):
    return Vectorizer(**options).fit_transform(texts)


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (TEXTS, {"min_df": 500}),
        (["aa", "aa"], {"max_df": 0.5}),
        (["aa", "bb"], {"max_sparsity": "10%"}),
        (["aa"], {"min_tf": 2}),
        (["aa bb"], {"drop_top": 5}),
        (["a b"], {}),
        (["aa bb"], {"ngram_range": (3, 3)}),
        (["aa bb"], {"ngram_range": (2, 1)}),
        (["aa bb"], {"ngram_range": (2, 2), "oov_column": True}),
        (["AA"], {"token_pattern": "[A-Z]+"}),
        (["aa " * 300], {"dtype": "int8"}),
        (["aa"], {"weight": "bm25", "b": 2}),
        (["aa c++"], {"drop": ["c++"]}),
        (["the end"], {"always_keep": ["the end"], "stop_words": ["the"], "ngram_range": (1, 2)}),
    ],
    ids=lambda value: str(value)[:50],
)
def test_the_advice_of_a_vectorizer_works(texts, options):
    advice = last_advice(message_of(fit, texts, **options))
    assert fit(texts, **options | advice).nnz


def test_the_advice_of_check_works():
    advice = last_advice(message_of(textvec_cli.check, write("a.jsonl", '{"text": "some words"}\n'), max=["duplicate"]))
    assert textvec_cli.check("a.jsonl", **advice).records == 1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sequence": 2, "sequence_as": "embed"}, "sequence_as='embed' needs a table"),
        ({"weight": "tfidf", "dtype": int}, "dtype='int64' cannot hold"),
        ({"weight": "tfidf", "vocab": ["film"]}, "weight='tfidf' needs counts"),
        ({"vocab": ["film"], "min_df": 2}, "give the list to only in place of vocab"),
        ({"max_features": "all"}, "max_features='all' is not a number"),
        ({"max_df": "most"}, "a percentage ('5%')"),
        ({"min_df": 0.9, "max_df": "10%"}, "min_df=0.9 asks for at least 90 documents and max_df='10%' for"),
    ],
    ids=str,
)
def test_values_are_written_as_python(options, expected):
    assert expected in message_of(fit, TEXTS, **options)


def test_check_names_keywords_in_its_errors_and_its_report():
    corpus = SAMPLES / "reviews.jsonl"
    message = message_of(textvec_cli.check, corpus, max={"duplicate": 3}, ignore="duplicate")
    assert message.startswith("max={'duplicate': 3} has no effect with ignore='duplicate'.")
    assert message_of(textvec_cli.check, corpus, max={"duplicate": "few"}).startswith("max['duplicate']='few' is ")
    assert "it needs holdout" in [rule.note for rule in textvec_cli.check(corpus, new_only=False).rules]


def test_a_users_own_text_is_not_taken_for_an_option():
    with pytest.raises(TextvecError, match="--min-df 5"):
        textvec_cli.load("--min-df 5.npz")

"""Errors and warnings in Python's words: `min_df=5` where the command line has `--min-df 5`."""

import re
from collections.abc import Callable, Iterable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from textvec_cli.errors import TextvecError, rewording
from textvec_cli.options.checking import CheckOptions
from textvec_cli.options.declare import Declaration, declarations, flag_of
from textvec_cli.options.reading import Execution, ReadingOptions
from textvec_cli.options.vectorizing import MatrixOptions

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

#: What to write in place of each of scikit-learn's keywords that `Vectorizer` lacks.
IN_PLACE_OF = {
    "analyzer": "Use tokenizer='char' or tokenizer='char_wb'. Words are the default.",
    "vocabulary": "Use vocab.",
    "use_idf": "Use weight='tfidf' for idf, and weight='count' with norm='l2' for none.",
    "smooth_idf": "Use idf='smooth' or idf='unsmoothed', with weight='tfidf'.",
    "preprocessor": "See strip_html, replace and stem, or change the texts first.",
    "input": "Give the texts themselves.",
    "encoding": "Decode the texts first. Bytes are taken as UTF-8.",
    "decode_error": "Decode the texts first. Bytes are taken as UTF-8.",
    "n_jobs": "Use jobs.",
}

# A command between backticks stays as it is. A flag may be followed by its value, or by the rest of the sentence.
_FLAG = r"`[^`]*`|(?<![\w-])--(no-)?([a-z][a-z0-9-]*)(?: ('[^']*'|\d+ \w+(?<=[\dN])\b|\w[\w%.,-]*(?<![.,])))?"


class UnknownOption(TextvecError, TypeError):
    pass


def require_known(owner: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in sorted(set(names).difference(known)):
        from difflib import get_close_matches

        guess = "".join(f"Did you mean {near}?" for near in get_close_matches(name, list(known), 1))
        remedy = IN_PLACE_OF.get(name) or guess or f"It has: {', '.join(known)}."
        raise UnknownOption(f"{owner} has no option {name}. {remedy}")


def in_pythons_words(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def reworded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        token = rewording.set(with_keywords)
        try:
            return function(*arguments, **keywords)
        except TextvecError as error:
            error.args = (with_keywords(str(error)),)
            raise
        finally:
            rewording.reset(token)

    return reworded


def with_keywords(message: str) -> str:
    return re.sub(_FLAG, _as_keyword, message.replace("Check --text-field, or", "Check the texts, or"))


def _as_keyword(match: re.Match[str]) -> str:
    is_negated, flag, following = match.groups()
    if f"--{flag}" not in _options():
        return match[0]
    name, declaration = _options()[f"--{flag}"]
    if declaration.kind == "switch":
        return f"{name}={not is_negated}" + (f" {following}" if following else "")
    if not following:
        return name
    if declaration.values > 1 and " " in following:
        return f"{name}=({following.replace(' ', ', ')})"
    if re.fullmatch(r"[0-9.e-]*[0-9]|'.*'", following):
        return f"{name}={following}"
    is_the_subject = match.start() == 0 and re.match(" (is|can never) ", match.string[match.end() :])
    is_a_value = following in declaration.choices or re.search("[,%]", following) or is_the_subject
    return f"{name}={following!r}" if is_a_value else f"{name} {following}"


@cache
def _options() -> dict[str, tuple[str, Declaration]]:
    groups = MatrixOptions, ReadingOptions, Execution, CheckOptions
    return {flag_of(name, each): (name, each) for group in groups for _, name, each in declarations(group)}

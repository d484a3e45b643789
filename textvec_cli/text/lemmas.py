"""`--lemmatize`: each word's dictionary form, from simplemma."""

from collections.abc import Callable
from functools import cache, lru_cache

from textvec_cli.errors import TextvecError, needs_extra

_CODES_AND_NAMES = """
    ar arabic  ast asturian  bg bulgarian  ca catalan  cs czech  cy welsh  da danish  de german  el greek  en english
    enm middle-english  eo esperanto  es spanish  et estonian  fa persian  fi finnish  fr french  ga irish  gd gaelic
    gl galician  grc ancient-greek  gv manx  hbs serbo-croatian  he hebrew  hi hindi  hu hungarian  hy armenian
    id indonesian  is icelandic  it italian  ka georgian  la latin  lb luxembourgish  lt lithuanian  lv latvian
    mk macedonian  ml malayalam  ms malay  nb norwegian  nl dutch  nn nynorsk  pl polish  pt portuguese  ro romanian
    ru russian  se sami  sk slovak  sl slovenian  sq albanian  sv swedish  sw swahili  tl tagalog  tr turkish
    uk ukrainian
"""
_WORDS_REMEMBERED = 1 << 19


def language_code(language: str) -> str:
    """From a code or an English name."""
    with needs_extra("lemmas", "--lemmatize"):
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    words = _CODES_AND_NAMES.split()
    name_of = dict(zip(words[::2], words[1::2], strict=True))
    for code in SUPPORTED_LANGUAGES:
        if language.lower() in (code, name_of.get(code)):
            return str(code)
    known = ", ".join(f"{code} ({name_of[code]})" if code in name_of else code for code in sorted(SUPPORTED_LANGUAGES))
    raise TextvecError(f"--lemmatize {language} is not a known language. The languages are: {known}.")


@cache
def lemmatizer(language: str) -> Callable[[str], str]:
    code = language_code(language)
    from simplemma import Lemmatizer

    lemmatize = Lemmatizer(cache_max_size=0).lemmatize

    @lru_cache(_WORDS_REMEMBERED)
    def lemma_of(word: str) -> str:
        lemma = lemmatize(word, code) if word else word
        return lemma if len(lemma.split()) == 1 else word

    return lemma_of


def version() -> str:
    with needs_extra("lemmas", "--lemmatize"):
        import simplemma
    return str(simplemma.__version__)

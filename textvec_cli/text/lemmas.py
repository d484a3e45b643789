"""`--lemmatize`: each word's dictionary form, from simplemma."""

from functools import cache, lru_cache

lazy import simplemma
lazy from simplemma.strategies import DefaultStrategy
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from textvec_cli.errors import TextvecError, named, require_extra, spelled
from textvec_cli.text.languages import NAME_OF_CODE, language_among
from textvec_cli.text.unicode import DOTLESS_I_LOCALES, lower_dotless

_NOUNS_HAVE_CAPITALS = ("de", "lb")
_WORDS_REMEMBERED = 1 << 19


def language_code(language: str) -> str:
    """From a code or an English name."""
    require_extra("lemmas", named("lemmatize"))
    if code := language_among(language, SUPPORTED_LANGUAGES):
        return code
    known = ", ".join(f"{code} ({NAME_OF_CODE.get(code, code)})" for code in sorted(SUPPORTED_LANGUAGES))
    raise TextvecError(f"{spelled(lemmatize=language)} is not a known language. The languages are: {known}.")


class Lemmatizer:
    """Looks each word up by itself, and remembers the answers."""

    def __init__(self, language: str) -> None:
        self._code = language_code(language)
        strategy = DefaultStrategy()
        self._lemmatize = simplemma.Lemmatizer(0, lemmatization_strategy=strategy).lemmatize
        self._is_listed = strategy.is_dictionary_member
        self._lower = lower_dotless if self._code in DOTLESS_I_LOCALES else str.lower
        self.of_written = lru_cache(_WORDS_REMEMBERED)(self._of_written)

    def of_typed(self, word: str) -> str:
        """For an entry of a list, where lower case tells nothing: `haus` means `Haus`."""
        return self._of_any_case(word) if word.islower() else self.of_written(word)

    def _of_any_case(self, word: str) -> str:
        lower = self._lower(word)
        noun = word[:1].upper() + lower[1:]
        is_a_noun = self._code in _NOUNS_HAVE_CAPITALS and self._is_listed(noun, self._code)
        return noun if is_a_noun and self._of_form(noun) == noun else self._of_form(lower)

    def _of_written(self, word: str) -> str:
        if word == (lower := self._lower(word)):
            return self._of_form(word)
        if word.isupper():
            return self._of_any_case(word)
        # The capital counts if it marks a name or a noun. Otherwise the word only starts a sentence.
        may_be_a_name = self._code in _NOUNS_HAVE_CAPITALS or self._is_listed(word, self._code)
        return lemma if may_be_a_name and not (lemma := self._of_form(word)).islower() else self._of_form(lower)

    def _of_form(self, word: str) -> str:
        lemma = self._lemmatize(word, self._code) if word else word
        return lemma if len(lemma.split()) == 1 else word


lemmatizer = cache(Lemmatizer)


def version() -> str:
    require_extra("lemmas", named("lemmatize"))
    return str(simplemma.__version__)

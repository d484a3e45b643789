"""Languages by code and by English name, so that every option that takes a language takes both."""

from collections.abc import Collection

_CODES_AND_NAMES = """
    ar arabic  ast asturian  bg bulgarian  ca catalan  cs czech  cy welsh  da danish  de german  el greek  en english
    enm middle-english  eo esperanto  es spanish  et estonian  eu basque  fa persian  fi finnish  fr french  ga irish
    gd gaelic  gl galician  grc ancient-greek  gv manx  hbs serbo-croatian  he hebrew  hi hindi  hu hungarian
    hy armenian  id indonesian  is icelandic  it italian  ka georgian  la latin  lb luxembourgish  lt lithuanian
    lv latvian  mk macedonian  ml malayalam  ms malay  nb norwegian  ne nepali  nl dutch  nn nynorsk  pl polish
    pt portuguese  ro romanian  ru russian  se sami  sk slovak  sl slovenian  sq albanian  sr serbian  st sesotho
    sv swedish  sw swahili  ta tamil  tl tagalog  tr turkish  uk ukrainian  yi yiddish
"""
_WORDS = _CODES_AND_NAMES.split()
NAME_OF_CODE = dict(zip(_WORDS[::2], _WORDS[1::2], strict=True))
_CODE_OF_NAME = {name: code for code, name in NAME_OF_CODE.items()} | {"no": "nb"}
#: Where a tool has nothing for the first language, what it has for the second covers it.
_COVERED_BY = {"nn": "nb", "sr": "hbs"}


def language_among(language: str, offered: Collection[str]) -> str | None:
    """Returns the code or the name under which a tool offers a language: `DE` gives `german` among the stemmers."""
    given = language.lower()
    code = _CODE_OF_NAME.get(given, given)
    codes = (code, _COVERED_BY.get(code, code))
    spellings = (given, *(spelling for each in codes for spelling in (each, NAME_OF_CODE.get(each, each))))
    return next((each for each in spellings if each in offered), None)

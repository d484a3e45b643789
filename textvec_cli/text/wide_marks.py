"""The punctuation of Greek, Armenian, Arabic, Indic, Myanmar, Ethiopic, Khmer and East Asian writing, and of print."""

_KIN = {
    ".": "։۔।॥။።។。｡．",
    "...": "…",
    "!": "‼！",
    "?": "\u037e؟፧⁇⁈⁉？",
    ";": "\u0387؛፤；",
    ":": "፥፦：",
    ",": "՝،၊፣、､，",
    "(": "（",
    ")": "）",
    "[": "［【〔",
    "]": "］】〕",
    "{": "｛",
    "}": "｝",
    "-": "‒–—―",
}
#: Each such mark, with the ASCII mark that does its work.
PLAIN_FORM = {mark: plain for plain, marks in _KIN.items() for mark in marks}

"""Finding a tokenizer's words again in the text that they came from."""

import string

_LONGEST_GAP = 200  # between two words of a piece
_AROUND_WORDS = string.punctuation + string.whitespace + "«»“”„‘’…—–¿¡、。，"


def spans_of(words: list[str], text: str) -> list[tuple[int, int]]:
    """The start and the end of each word. One that was respelled gets the stretch between its neighbours."""
    spans, at = [], 0
    for word in words:
        if (start := text.find(word, at, at + len(word) + _LONGEST_GAP)) >= 0:
            at = start + len(word)
        spans.append((start, at))
    end = len(text)
    for number, (start, at) in reversed(list(enumerate(spans))):
        if start < 0:
            stretch = text[at:end]
            spans[number] = (end - len(stretch.lstrip(_AROUND_WORDS)), at + len(stretch.rstrip(_AROUND_WORDS)))
        else:
            end = start
    return spans

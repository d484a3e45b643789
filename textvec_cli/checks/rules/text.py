"""Rules about the characters of a text."""

import re
from collections.abc import Iterable

from textvec_cli.checks.rules.base import TextRule
from textvec_cli.text.markup import tags_and_entities

_CONTEXT = 12
# Every sequence that ftfy finds unlikely holds one of these. Asking it about their surroundings alone is far quicker.
_SUSPECTS = r"[\x80-\u02ff\u0384-\u0390\u0402-\u040f\u0452-\u045f\u1e00-\u25ff\uf8ff\ufb01\ufb02\ufffd]+"


class Mojibake(TextRule):
    """Flags a record that was decoded wrongly somewhere on its way here, as ftfy judges it, or holds U+FFFD or NUL.

    For example, UTF-8 that is read as Latin-1 turns café into cafÃ©, and UTF-16 that is read as UTF-8 has a NUL after
    each letter. The garbled words get columns of their own, and the right ones lose their counts.

    Export the text again as UTF-8, or mend it with ftfy.
    """

    name, kind = "mojibake", "error"

    def kinds_in(self, text: bytes) -> Iterable[tuple[str, str]]:
        if 0 in text:  # no quotation, since a secret with NULs in it has not been taken out
            return [("NUL", "holds NUL characters, as UTF-16 does when it is read as UTF-8")]
        if text.isascii():
            return ()
        decoded = text.decode()
        if (lost := decoded.find("\ufffd")) >= 0:
            return [("lost characters", f"has lost a character: {_around(decoded, lost)}")]
        if (unlikely := _first_unlikely(decoded)) is None:
            return ()
        evidence = _around(decoded, unlikely.start())
        # By itself, a control character is most often a dash or a quote from Windows.
        if re.fullmatch("[\x80-\x9f]", unlikely[0]) and not re.search("[\xc2-\xf4][\x80-\xbf]", decoded):
            return [("control characters", f"has a stray control character: {evidence}")]
        return [("wrong encoding", f"was decoded wrongly: {evidence}")]


class Secret(TextRule):
    """Flags a record that holds a private key, or an access token in a provider's documented format.

    Whoever gets the data gets the secret, and a model may learn it by heart. The secret is taken out of the text
    before any other rule looks, and masked in ids and labels, so no report or baseline shows it. Only the text, the id
    and the label are searched: a secret in another field is not found, and export writes it out.

    Revoke the secret, and take it out of the data and of its history.
    """

    name, kind, is_never_excused = "secret", "error", True
    # It has no `kinds_in`: `checks/examine.py` finds and removes secrets before any other rule sees the text.


class Markup(TextRule):
    """Flags a record that holds HTML tags or entities.

    Their names become words, such as div and nbsp. Against a reference, each tag is judged by itself, so that a corpus
    full of <br> does not hide a new <div>.

    Extract the text where it is collected, or vectorize with --strip-html.
    """

    name, kind = "markup", "warning"

    def kinds_in(self, text: bytes) -> Iterable[tuple[str, str]]:
        if b"<" not in text and b"&" not in text:
            return ()
        return [(kind, f"holds {kind}") for kind in tags_and_entities(text.decode())]


def _first_unlikely(text: str) -> re.Match[str] | None:
    """Returns the first sequence that `ftfy.badness.is_bad` would object to, or None."""
    from ftfy.badness import BADNESS_RE

    stretches = ((max(match.start() - 4, 0), match.end() + 4) for match in re.finditer(_SUSPECTS, text))
    distinct = {text[start:end]: (start, end) for start, end in reversed(list(stretches))}
    return next(filter(None, (BADNESS_RE.search(text, start, end) for start, end in sorted(distinct.values()))), None)


def _around(text: str, place: int) -> str:
    return text[max(place - _CONTEXT, 0) : place + _CONTEXT + 3].strip(" \n")

"""Rules about the characters of a text."""

import re
from collections.abc import Iterable

from textvec_cli.checks.garbling import first_garbled
from textvec_cli.checks.rules.base import TextRule
from textvec_cli.text.markup import tags_and_entities, undecoded_escapes

_CONTEXT = 12
_ABOUT_MARKUP = rb"""(?ix) (?<![^\s(`\x80-\xff]) (?<!DOCTYPE\ )
    (?: x?html5?|css|xml|jsx|svg|javascript|jquery|react|angular|vue|php|web\ ?page|hyperlinks? ) \b (?![/=])"""
_OF_A_SCRAPED_PAGE = ("<p>", "<br>", "<pre>")  # a forum about code has these too
_ABOUT_CODE = rb"(?i)(?<![\w.])(?:python|java|c\+\+|c#|bash|shell script|ruby|perl|golang|typescript)(?!\w)"


class Mojibake(TextRule):
    """Flags a record that was decoded wrongly on its way here, or holds U+FFFD, NUL or a stray control character.

    For example, UTF-8 that is read as Latin-1 turns café into cafÃ©, and UTF-16 that is read as UTF-8 has a NUL after
    each letter. The garbled words get columns of their own, and the right ones lose their counts. A sequence counts if
    ftfy finds it unlikely and a wrong decoding explains it, so the Swedish ”Är du här?” passes. The control characters
    are U+0080 to U+009F.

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
        if (unlikely := first_garbled(decoded)) is None:
            return ()
        evidence = _around(decoded, unlikely.start())
        # By itself, a control character is most often a dash or a quote from Windows.
        if re.fullmatch("[\x80-\x9f]", unlikely[0]) and not re.search("[\xc2-\xf4][\x80-\xbf]", decoded):
            return [("control characters", f"has a stray control character: {evidence}")]
        return [("wrong encoding", f"was decoded wrongly: {evidence}")]


class Secret(TextRule):
    """Flags a record that holds a private key, or an access token in a provider's documented format.

    An example is ghp_ and 36 random letters and digits. Whoever gets the data gets the secret, and a model may learn it
    by heart. Every field of a record is searched. The secret is taken out before any other rule looks, and masked in
    ids and labels, so no report or baseline shows it. The rule covers private keys in PEM or PGP form, JSON web tokens,
    Slack's webhooks, and the keys and tokens of Anthropic, AWS (with Bedrock), GitHub, GitLab, Google's APIs, Hugging
    Face, npm, OpenAI, PyPI, SendGrid, Slack and Stripe (live keys only). It does not find passwords. A stand-in passes,
    such as AKIAIOSFODNN7EXAMPLE, a row of x's, or a key's heading with no body. So does a token with under 3 bits of
    entropy a character, unless it mixes capitals, small letters and digits.

    Revoke the secret, and take it out of the data and of its history.
    """

    name, kind, is_never_excused = "secret", "error", True
    # It has no `kinds_in`: `checks/examine.py` finds and removes secrets before any other rule sees the text.


class Markup(TextRule):
    r"""Flags a record that holds HTML tags, entities, or escapes that were never decoded.

    Examples are <div>, an ampersand followed by nbsp and a semicolon, and it\u2019s for it’s. Their names become words,
    such as div and u2019s. Code that is set in backticks passes, and so do the escapes in a text that looks like source
    code or speaks of escapes. So does a record of several fields or turns that speaks of HTML or a web page, since
    its tags were asked for. In one that names a programming language, the escapes pass. There, and in one that speaks
    of code, so do all tags but <p>, <br> and <pre>. A generic type, as in List<Object>, is no tag, and nor is a pair
    that sets off a model's reasoning or tool call, such as <think> and its end. Against a reference, each tag or kind
    of escape is judged by itself, so that a corpus full of <br> does not hide a new <div>.

    Extract and decode the text where it is collected. For tags and entities, you can also vectorize with --strip-html.
    """

    name, kind = "markup", "warning"

    def kinds_in(self, text: bytes) -> Iterable[tuple[str, str]]:
        if b"<" not in text and b"&" not in text and b"\\" not in text:
            return ()
        decoded = text.decode()
        return [(kind, f"holds {kind}") for kind in tags_and_entities(decoded) + undecoded_escapes(decoded)]


def is_asked_for(kind: str, record: bytes) -> bool:
    """Whether a record of several fields or turns speaks of something that explains this kind of markup."""
    if re.search(_ABOUT_MARKUP, record):
        return True
    if kind.endswith("escapes"):
        return re.search(_ABOUT_CODE, record) is not None
    is_a_tag = kind.startswith("<") or kind == "other tags"
    return is_a_tag and kind not in _OF_A_SCRAPED_PAGE and bool(re.search(rb"%b|(?<= )code\b" % _ABOUT_CODE, record))


def _around(text: str, place: int) -> str:
    return text[max(place - _CONTEXT, 0) : place + _CONTEXT + 3].strip(" \n")

"""Finding private keys and access tokens, so that they can be reported without being shown."""

import re

MASK = "[secret]"

_ESCAPES = (rb"%[0-9A-Fa-f]{2}", rb"%25[0-9A-Fa-f]{2}", rb"\\[nrt]", rb"\\x[0-9A-Fa-f]{2}", rb"\\u[0-9A-Fa-f]{4}")
# A key with no END line goes on for as long as there are its headers and its body, however the lines are quoted.
_BETWEEN_KEY_LINES = rb"""(?:[\s>#*"',]|\\++[rnt]|%0[AD]|<br ?/?>)*+"""
_KEY_LINE = (
    rb"(?:(?:Proc-Type|DEK-Info): ?[\w,-]++|(?:Version|Comment|Charset|Hash): [^\r\n\\]*+"
    rb"|[A-Za-z0-9+/=]{8,}+|[A-Za-z0-9+/]*+=++)"
)
_AWS_SECRET = rb"(?:[A-Za-z0-9+/]|%2[BF]){40,}+"


def _word_starting(start: bytes, letters: bytes) -> bytes:
    """A pattern for `start` where none of the letters comes before it, unless as the end of an escape such as %3D."""
    after_an_escape = b"|".join(b"(?<=%s%s)" % (escape, start) for escape in _ESCAPES)
    return b"%s(?:(?<![%s]%s)|%s)" % (start, letters, start, after_an_escape)


# For each kind of secret: bytes that every match holds, as a quick first test, and its documented format.
_FORMATS = {
    "a private key": (
        b"PRIVATE KEY",
        rb"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        rb"(?:(?:(?!-----BEGIN).)*?-----END [A-Z0-9 ]{0,40}-----|(?:%s%s)*+)" % (_BETWEEN_KEY_LINES, _KEY_LINE),
    ),
    # The secret half of the pair has no mark of its own. It is known by its name, or by following the other half.
    "an AWS access key": (
        b"IA",
        _word_starting(b"A[KS]IA", b"A-Z0-9") + rb"[A-Z0-9]{16}(?![A-Z0-9])(?:\W{1,8}?%s)?" % _AWS_SECRET,
    ),
    "an AWS secret key": (
        b"",
        rb"(?i)secret(?:(?<=aws[ _.-]secret)(?:[ _.-]key)?|[ _.-]?access[ _.-]?key)(?:\W|%3[AD]|%2[02]){1,12}?"
        + _AWS_SECRET,
    ),
    "a GitHub token": (b"_", rb"g(?:h[pousr]_[A-Za-z0-9]{36,}|ithub_pat_\w{22,})"),
    "a GitLab token": (b"glpat-", rb"glpat-[\w-]{20,}"),
    "a Slack token": (b"xox", rb"xox[abeprs]-\d[A-Za-z0-9-]{14,}"),
    "a Slack webhook": (b"hooks.slack.com", rb"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}"),
    "a Stripe key": (b"k_live_", rb"[sr]k_live_[A-Za-z0-9]{16,}"),
    "a Google API key": (b"AIza", rb"AIza[\w-]{35,}"),
    "an OpenAI key": (
        b"sk-",
        _word_starting(b"sk-", b"a-z") + rb"(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48,})",
    ),
    "an Anthropic key": (b"sk-ant-", rb"sk-ant-[a-z]+\d\d-[\w-]{40,}"),
    "a Hugging Face token": (b"hf_", rb"hf_[A-Za-z0-9]{34,}"),
    "an npm token": (b"npm_", rb"npm_[A-Za-z0-9]{36,}"),
    "a PyPI token": (b"pypi-AgE", rb"pypi-AgE[\w-]{50,}"),
    "a SendGrid key": (b"SG.", rb"SG\.[\w-]{22}\.[\w-]{43,}"),
    "a JSON web token": (b".eyJ", _word_starting(b"eyJ", rb"\w-") + rb"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}"),
}


def without_secrets(text: bytes, replacement: bytes = b" ") -> tuple[bytes, list[str]]:
    """The text with each secret replaced, and the kinds that it held."""
    kinds = []
    for kind, (sign, pattern) in _FORMATS.items():
        if sign in text:
            text, found = re.subn(pattern, replacement, text)
            kinds += [kind] * bool(found)
    return text, kinds


def masked(name: str) -> str:
    """Returns an id, a label, a path or a message with each secret in it replaced by MASK."""
    return without_secrets(name.encode(errors="replace"), MASK.encode())[0].decode()


def may_hold_secrets(texts: list[bytes]) -> list[int]:
    """Returns the indices of the few texts that are worth searching for secrets.

    They include every text that has a private key's heading, or 19 bytes in a row that could be part of a token.
    """
    import numpy as np  # late, since every error message is masked, and a slip in the options should be told at once

    from textvec_cli.model.arrays import offsets_of

    together = b" ".join([*texts, b"   "])
    data = np.frombuffer(together, np.uint8, len(together) // 4 * 4)
    is_full = (data.view(np.int8) >= ord("+")).view(np.uint32) == 0x01010101  # four bytes at a time
    runs = (is_full[:-3] & is_full[1:-2] & is_full[2:-1] & is_full[3:]).nonzero()[0] * 4
    headings = [match.start() for match in re.finditer(b"PRIVATE KEY", together)] if b"E KEY" in together else []
    starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    return list(map(int, np.unique(starts.searchsorted(np.append(runs, headings), "right") - 1)))

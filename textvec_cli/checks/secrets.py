"""Finding private keys and access tokens, so that they can be reported without being shown."""

import re
from collections import Counter
from math import log2

lazy import numpy as np

lazy from textvec_cli.model.arrays import Array, lengths_of, offsets_of, sorted_distinct

MASK = "[secret]"

_ESCAPES = (rb"%[0-9A-Fa-f]{2}", rb"%25[0-9A-Fa-f]{2}", rb"\\[nrt]", rb"\\x[0-9A-Fa-f]{2}", rb"\\u[0-9A-Fa-f]{4}")
# A key with no END line goes on for as long as there are its headers and its body, however the lines are quoted.
_BETWEEN_KEY_LINES = rb"""(?:[\s>#*"',]|\\++[rnt]|%0[AD]|<br ?/?>)*+"""
_KEY_LINE = (
    rb"(?:(?:Proc-Type|DEK-Info): ?[\w,-]++|(?:Version|Comment|Charset|Hash): [^\r\n\\]*+"
    rb"|[A-Za-z0-9+/=]{8,}+|[A-Za-z0-9+/]*+=++)"
)
_AWS_SECRET = rb"(?:[A-Za-z0-9+/]|%2[BF]){40,}+"


def _word_starting(start: bytes, letters: bytes = b"A-Za-z0-9") -> bytes:
    """A pattern for `start` where none of the letters comes before it, unless as the end of an escape such as %3D."""
    after_an_escape = b"|".join(b"(?<=%s%s)" % (escape, start) for escape in _ESCAPES)
    return b"%s(?:(?<![%s]%s)|%s)" % (start, letters, start, after_an_escape)


def _aws_key(start: bytes, condition: bytes = b"") -> bytes:
    """The secret half of the pair has no mark of its own. It is known by its name, or by following this half."""
    first_half = _word_starting(start, b"A-Za-z0-9+") + condition + b"[A-Z0-9]{16}"
    return rb"(%s)(?![A-Za-z0-9+])(?:\W{1,8}?%s)?" % (first_half, _AWS_SECRET)


_PRIVATE_KEY = "a private key"
_NOT_WORDS = rb"(?!(?:[B-DF-HJ-NP-TV-Z]*+[AEIOU]){5}[A-Z]*+\b)"  # as in ASIAPACIFICCHAMPIONS
_JWT_AFTER_ITS_START = rb"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}"

# For each format: the kind of secret, bytes that every match holds, as a quick first test, and a pattern. The part
# that has to look random is the pattern's group, or all of it.
_FORMATS = (
    (
        _PRIVATE_KEY,
        b"PRIVATE KEY",
        rb"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        rb"(?:(?:(?!-----BEGIN).)*?-----END [A-Z0-9 ]{0,40}-----|(?:%s%s)*+)" % (_BETWEEN_KEY_LINES, _KEY_LINE),
    ),
    ("an AWS access key", b"AKIA", _aws_key(b"AKIA")),
    ("an AWS access key", b"A", _aws_key(b"A(?:SIA|BIA|CCA|3T[A-Z0-9])", _NOT_WORDS)),
    (
        "an AWS secret key",
        b"",
        rb"(?i)secret(?:(?<=aws[ _.-]secret)(?:[ _.-]key)?|[ _.-]?access[ _.-]?key)(?:\W|%3[AD]|%2[02]){1,12}?"
        + b"(%s)" % _AWS_SECRET,
    ),
    (
        "an AWS Bedrock key",
        b"ABSK",
        _word_starting(b"ABSK", b"A-Za-z0-9+/") + rb"[A-Za-z0-9+/]{109,269}+={0,2}(?![A-Za-z0-9+/])",
    ),
    ("an AWS Bedrock key", b"bedrock-api-key-", rb"bedrock-api-key-YmVkcm9jay5hbWF6b25hd3MuY29t[A-Za-z0-9+/=]*"),
    ("a GitHub token", b"ghs_", rb"ghs_[A-Za-z0-9]{1,40}+_eyJ" + _JWT_AFTER_ITS_START),
    ("a GitHub token", b"gh", rb"gh[pousr]_([A-Za-z0-9]{36,})"),
    ("a GitHub token", b"github_pat_", rb"github_pat_(\w{82,})"),
    (
        "a GitLab token",
        b"gl",
        _word_starting(b"gl", b"a-z")
        + rb"(?:pat|dt|rtr?|cbt|ptt|ft|ffct|imt|agent|oas|soat|wt)-([\w-]{20,})(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?",
    ),
    ("a GitLab token", b"GR1348941", rb"GR1348941([\w-]{20,})"),
    ("a GitLab token", b"_gitlab_session=", rb"_gitlab_session=([0-9a-z]{32,})"),
    ("a Slack token", b"xox", rb"(?:xoxe\.)?xox[abeoprs]-(\d[A-Za-z0-9-]{14,})"),
    ("a Slack token", b"xapp-", rb"xapp-\d-[A-Za-z0-9]++-\d++-([A-Za-z0-9]{16,})"),
    (
        "a Slack webhook",
        b"hooks.slack.com",
        rb"hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w++/){2,3}(\w{20,})",
    ),
    ("a Stripe key", b"k_", _word_starting(b"[sr]k_", b"a-z") + rb"(?:live|prod)_([A-Za-z0-9]{16,})"),
    ("a Google API key", b"AIza", _word_starting(b"AIza", b"A-Za-z0-9+") + rb"[\w-]{35}(?![\w+/=-])"),
    (
        "an OpenAI key",
        b"sk-",
        _word_starting(b"sk-", b"a-z") + rb"((?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48,})",
    ),
    ("an Anthropic key", b"sk-ant-", rb"sk-ant-[a-z]+\d\d-([\w-]{40,})"),
    ("a Hugging Face token", b"hf_", _word_starting(b"hf_") + rb"([A-Za-z0-9]{34})(?![A-Za-z0-9])"),
    ("a Hugging Face token", b"api_org_", _word_starting(b"api_org_") + rb"([A-Za-z]{34})(?![A-Za-z0-9])"),
    ("an npm token", b"npm_", _word_starting(b"npm_") + rb"([A-Za-z0-9]{36})(?![A-Za-z0-9])"),
    ("a PyPI token", b"pypi-AgE", rb"pypi-AgE([\w-]{50,})"),
    ("a SendGrid key", b"SG.", rb"SG\.([\w-]{22}\.[\w-]{43,})"),
    ("a JSON web token", b".eyJ", _word_starting(b"eyJ", rb"\w-") + _JWT_AFTER_ITS_START),
)

# What manuals write in place of a secret. The last is the payload of the sample JSON web token, which names John Doe.
_STAND_IN = (
    rb"(?i:example|x{8}|abcdefghijklmnopqrstuvwxyz|(?:\b|_)your[_-])|^(?:[A-Za-z][a-z]*[_-]){2,}[a-z]+$"
    rb"|eyJzdWIiOiIxMjM0NTY3ODkwIiwibmFtZSI6IkpvaG4gRG9l"
)
_LEAST_ENTROPY = 3  # in bits a character
_SHORTEST_KEY_BODY = 40
_TOKEN_BYTES_AS_ONES = bytes(re.fullmatch(rb"[\w-]", bytes([byte])) is not None for byte in range(256))


def without_secrets(text: bytes, replacement: bytes = b" ") -> tuple[bytes, list[str]]:
    """The text with each secret replaced, and the kinds that it held."""
    # A quick way out. Every token has 16 such bytes in a row, but the slashes of base64 may break up a key.
    if not (b"\1" * 16 in text.translate(_TOKEN_BYTES_AS_ONES) or b"PRIVATE KEY" in text or _has_a_secrets_name(text)):
        return text, []
    kinds: dict[str, None] = {}
    for kind, sign, pattern in _FORMATS:
        if sign not in text:
            continue
        is_real, kept, done = _has_a_body if kind == _PRIVATE_KEY else _looks_random, [], 0
        for match in re.finditer(pattern, text):
            if is_real(match[match.lastindex or 0]):
                kept.append(text[done : match.start()])
                done, kinds[kind] = match.end(), None
        text = replacement.join([*kept, text[done:]])
    return text, list(kinds)


def _looks_random(token: bytes) -> bool:
    if re.search(_STAND_IN, token):
        return False
    if all(re.search(sort, token) for sort in (b"[A-Z]", b"[a-z]", b"[0-9]")):
        return True
    return sum(count * log2(len(token) / count) for count in Counter(token).values()) >= _LEAST_ENTROPY * len(token)


def _has_a_body(key: bytes) -> bool:
    """Whether base64 follows the heading. A name in code has neither digits nor a row of capitals, as a rule."""
    lines = (line for line in re.findall(rb"[A-Za-z0-9+/]{16,}", key) if re.search(rb"\d|[A-Z]{4}", line))
    return sum(len(line) for line in lines if _looks_random(line)) >= _SHORTEST_KEY_BODY


def masked(name: str) -> str:
    """Returns an id, a label, a path or a message with each secret in it replaced by MASK."""
    return without_secrets(name.encode(errors="replace"), MASK.encode())[0].decode()


def may_hold_secrets(texts: list[bytes]) -> list[int]:
    """Returns the indices of the few texts that are worth searching for secrets.

    A token has 19 bytes in a row that are neither white space nor most marks. So the patterns are tried only on such
    stretches, which are a small part even of source code. A key's heading and a secret's name are looked for apart.
    """
    together = b" ".join([*texts, b"   "])
    starts = offsets_of(lengths_of(texts) + 1)
    places = [match.start() for match in re.finditer(b"PRIVATE KEY", together)] if b"E KEY" in together else []
    blocks = np.frombuffer(together, np.uint32, len(together) // 4)  # four bytes at a time
    is_full = (blocks.view(np.int8) >= ord("+")).view(np.uint32) == 0x01010101
    runs = (is_full[:-3] & is_full[1:-2] & is_full[2:-1] & is_full[3:]).nonzero()[0]
    if len(runs):
        places += _ends_of_tokens(blocks, runs)
    with_runs = sorted_distinct(starts.searchsorted(4 * runs, "right") - 1).tolist()
    with_a_name = [at for at in with_runs if _has_a_secrets_name(texts[at])]
    return sorted({*with_a_name, *(starts.searchsorted(places, "right") - 1).tolist()})


def _ends_of_tokens(blocks: Array, runs: Array) -> list[int]:
    """Tries the patterns on the blocks around each run. Returns the place of the first and last byte of each match."""
    is_kept = np.zeros(len(blocks), bool)
    for step in range(-3, 6):  # with the bytes on both sides, at which the patterns look
        is_kept[np.clip(runs + step, 0, len(blocks) - 1)] = True
    kept = is_kept.nonzero()[0]
    stretches = blocks.take(kept).tobytes()
    patterns = (pattern for _, sign, pattern in _FORMATS if sign and sign in stretches)
    spans = (match.span() for pattern in patterns for match in re.finditer(pattern, stretches))
    return [4 * int(kept[at // 4]) + at % 4 for start, end in spans for at in (start, end - 1)]


def _has_a_secrets_name(text: bytes) -> bool:
    """Whether a text has `secret` in any case, without which the secret half of an AWS key cannot be known."""
    return b"secret" in text.lower()

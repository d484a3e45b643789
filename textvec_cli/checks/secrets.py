"""Finding private keys and access tokens, so that they can be reported without being shown."""

import re

import numpy as np

from textvec_cli.model.arrays import offsets_of

MASK = "[secret]"

# By kind: bytes that every match holds, and the format that its provider documents.
_FORMATS = {
    "a private key": (
        b"PRIVATE KEY",
        rb"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        rb"(?:(?:(?!-----BEGIN).)*?-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{8,}+)*+)",
    ),
    "an AWS access key": (b"IA", rb"A[KS]IA(?<![A-Z0-9]{5})[A-Z0-9]{16}(?![A-Z0-9])"),
    "a GitHub token": (b"_", rb"g(?:h[pousr]_[A-Za-z0-9]{36,}|ithub_pat_\w{22,})"),
    "a GitLab token": (b"glpat-", rb"glpat-[\w-]{20,}"),
    "a Slack token": (b"xox", rb"xox[abeprs]-\d[A-Za-z0-9-]{14,}"),
    "a Slack webhook": (b"hooks.slack.com", rb"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}"),
    "a Stripe key": (b"k_live_", rb"[sr]k_live_[A-Za-z0-9]{16,}"),
    "a Google API key": (b"AIza", rb"AIza[\w-]{35,}"),
    "an OpenAI key": (b"sk-", rb"sk-(?<![a-z]sk-)(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48,})"),
    "an Anthropic key": (b"sk-ant-", rb"sk-ant-[a-z]+\d\d-[\w-]{40,}"),
    "a Hugging Face token": (b"hf_", rb"hf_[A-Za-z0-9]{34,}"),
    "an npm token": (b"npm_", rb"npm_[A-Za-z0-9]{36,}"),
    "a PyPI token": (b"pypi-AgE", rb"pypi-AgE[\w-]{50,}"),
    "a SendGrid key": (b"SG.", rb"SG\.[\w-]{22}\.[\w-]{43,}"),
    "a JSON web token": (b".eyJ", rb"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}"),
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
    """An id, a label or a path, fit to be shown."""
    return without_secrets(name.encode(errors="replace"), MASK.encode())[0].decode()


def may_hold_secrets(texts: list[bytes]) -> list[int]:
    """The few texts that are worth a search: those with a key's heading, or 19 bytes of a token's alphabet in a row."""
    together = b" ".join([*texts, b"   "])
    data = np.frombuffer(together, np.uint8, len(together) // 4 * 4)
    is_full = (data.view(np.int8) >= ord("-")).view(np.uint32) == 0x01010101  # four bytes at a time
    runs = (is_full[:-3] & is_full[1:-2] & is_full[2:-1] & is_full[3:]).nonzero()[0] * 4
    headings = [match.start() for match in re.finditer(b"PRIVATE KEY", together)] if b"E KEY" in together else []
    starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    return list(map(int, np.unique(starts.searchsorted(np.append(runs, headings), "right") - 1)))

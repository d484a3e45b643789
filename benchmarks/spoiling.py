"""Ways in which a batch goes bad, each with the rule that should say so.

A function takes the batch's records, the place of one to spoil, and a `Setting`. It changes that record in place.
"""

import random
import string
from typing import NamedTuple

BANNER = "Sent from my phone, so please excuse any mistakes in this message."
FOOTERS = [BANNER, "You are receiving this because you signed up for our weekly letter. Unsubscribe here."]
TAGS = ['<div class="post">{}</div>', "<p>{}</p>", "{}&nbsp;", '<span style="color: red">{}</span>']


class Setting(NamedTuple):
    random: random.Random
    sound: list[int]  # the records that stay as they are
    holdout: list[dict]
    foreign: list[str]  # sentences in other languages
    cut: int  # a length in characters
    choice: int  # the same for the whole batch


def _earlier(batch, at, setting):
    return batch[setting.random.choice(setting.sound[: max(sum(other < at for other in setting.sound), 1)])]


def _token(setting, size):
    return "".join(setting.random.choices(string.ascii_letters + string.digits, k=size))


def _other_label(batch, label):
    return next((record["label"] for record in batch if record["label"] != label), label + "s")


def _conflict(batch, at, setting):
    original = _earlier(batch, at, setting)
    batch[at].update(text=original["text"], label=_other_label(batch, original["label"]))


def _nearly(batch, at, setting):
    original = _earlier(batch, at, setting)
    ending = " thanks" if len(original["text"].split()) > 8 else " !!"
    batch[at].update(text=original["text"] + ending, label=original["label"])


def _garbled(batch, at, setting):
    text = batch[at]["text"].replace("'", "’").replace("e", "é", 1) + " …"
    batch[at]["text"] = text.encode().decode(("latin-1", "cp1252")[setting.choice % 2], "replace")


def _foreign(batch, at, setting):
    words = " ".join(setting.random.sample(setting.foreign, 1)).split()
    start = setting.random.randrange(max(len(words) - 12, 1))
    batch[at]["text"] = " ".join(words[start : start + max(len(batch[at]["text"].split()), 8)])


def _set(field, change):
    def spoil(batch, at, setting):
        batch[at][field] = change(batch[at][field], batch, at, setting)

    return spoil


def _copy(batch, at, setting):
    original = _earlier(batch, at, setting)
    batch[at].update(text=original["text"], label=original["label"])


#: By name: the rule, and the damage. `raw` changes a record's line of JSON when the batch is written.
DAMAGE = {
    "cut line": ("broken", lambda batch, at, setting: batch[at].update(raw=lambda line: line[: len(line) // 2])),
    "bad bytes": ("broken", lambda batch, at, setting: batch[at].update(raw=lambda line: line[:-2] + b'\xe9"}')),
    "repeated id": ("duplicate-id", _set("id", lambda _, batch, at, setting: _earlier(batch, at, setting)["id"])),
    "no label": ("missing-label", _set("label", lambda *_: None)),
    "two labels": ("label-conflict", _conflict),
    "wrong encoding": ("mojibake", _garbled),
    "token": ("secret", _set("text", lambda text, batch, at, setting: f"{text} ghp_{_token(setting, 36)}")),
    "test record": ("leak", _set("text", lambda _, batch, at, setting: setting.random.choice(setting.holdout)["text"])),
    "misspelt label": ("odd-label", _set("label", lambda label, *_: label + "x")),
    "no text": ("empty", _set("text", lambda *_: "")),
    "copy": ("duplicate", _copy),
    "near copy": ("near-duplicate", _nearly),
    "tags": ("markup", _set("text", lambda text, batch, at, setting: TAGS[setting.choice % len(TAGS)].format(text))),
    "footer": ("boilerplate", _set("text", lambda text, batch, at, setting: f"{text} {FOOTERS[setting.choice % 2]}")),
    "cut text": ("truncated", _set("text", lambda text, batch, at, setting: text[: setting.cut])),
    "other language": ("unfamiliar", _foreign),
    "noise": (
        "unfamiliar",
        _set("text", lambda _, batch, at, setting: " ".join(_token(setting, 7) for _ in range(12))),
    ),
    "label in the text": (
        "giveaway",
        _set("text", lambda text, batch, at, _: f"{text} tag_{batch[at]['label'].replace('.', '_')}"),
    ),
}

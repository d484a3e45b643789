"""How often `textvec check` catches a spoiled batch, and fails a clean one. Usage: catch_rates.py [SPLITS]

It needs TEXTVEC_CORPORA. docs/benchmarks.md has the method.
"""

import csv
import json
import random
import sys
import tempfile
from collections import defaultdict
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from statistics import median

from inputs import CORPORA
from spoiling import DAMAGE, Setting

from textvec_cli.cli.main import main

SIZES, SHARES, GIVEAWAY_SHARE = (300, 1000), (0.1, 0.03), 0.5
CLEAN_DRAWS, WINDOWS = 10, 4
LANGUAGES = ("deu", "fra", "spa", "fin", "ita", "swh")


def corpora():
    def folder(name, encoding):
        files = sorted(file for file in (CORPORA / name).rglob("*") if file.is_file())
        return [(file.parent.name, file.read_text(encoding)) for file in files]

    def table(name, **dialect):
        with open(CORPORA / name, encoding="utf-8", newline="") as file:
            return list(csv.reader(file, **dialect))

    labelled = {
        "reviews": folder("aclImdb/train", "utf-8"),
        "newsgroups": folder("20news-bydate-train", "latin-1"),
        "news": [(label, f"{title} {text}") for label, title, text in table("labelled/ag_news.csv")],
        "banking": [(label, text) for text, label in table("labelled/banking77.csv")[1:]],
        "sms": table("small/SMSSpamCollection", delimiter="\t", quoting=csv.QUOTE_NONE),
    }
    for name, pairs in labelled.items():
        yield name, [{"id": number, "label": label, "text": text} for number, (label, text) in enumerate(pairs)]


def written(name, records):
    def line(record):
        return record.get("raw", bytes)(json.dumps({key: record[key] for key in ("id", "label", "text")}).encode())

    Path(name).write_bytes(b"".join(line(record) + b"\n" for record in records))
    return name


def check(*arguments):
    with redirect_stdout(out := StringIO()):
        assert main(["check", *arguments, "--json", "--no-config", "--jobs", "1"]) in (0, 1)
    return {rule["name"]: rule for rule in json.loads(out.getvalue())["rules"] if rule["status"] == "failed"}


def flagged_lines(rule):
    findings = map(json.loads, Path("findings.jsonl").read_bytes().splitlines())
    return {int(each["place"].rpartition(":")[2]) - 1 for each in findings if each["rule"] == rule}


def try_damage(batch, kind, share, draw, holdout, foreign):
    """Whether the right rule failed, how many records it flagged, and how many of those were rightly flagged."""
    rule, spoil = DAMAGE[kind]
    chance, batch = random.Random(f"{kind} {share} {draw}"), [dict(record) for record in batch]
    cut = int(median(len(record["text"]) for record in batch) * chance.uniform(0.5, 1))
    eligible = [at for at in range(1, len(batch)) if rule != "truncated" or len(batch[at]["text"]) > cut]
    spoiled = set(chance.sample(eligible, round(len(batch) * (GIVEAWAY_SHARE if rule == "giveaway" else share))))
    options = ["--against", "baseline.json", "--findings", "findings.jsonl"]
    options += ["--holdout", "holdout.jsonl"] * (rule == "leak")
    # What is flagged without the damage is a fault of the corpus itself, if the rule states a fact and not a guess.
    at_fault = set()
    if rule not in ("truncated", "unfamiliar", "giveaway", "boilerplate"):
        check(written("batch.jsonl", batch), *options)
        at_fault = flagged_lines(rule)
    setting = Setting(chance, sorted(set(range(len(batch))) - spoiled), holdout, foreign, cut, draw)
    for at in sorted(spoiled):
        spoil(batch, at, setting)
    is_caught = rule in check(written("batch.jsonl", batch), *options)
    flagged = flagged_lines(rule) if is_caught else set()
    if rule == "label-conflict":  # where one text has two labels, nothing tells which of the two records is wrong
        disputed = {batch[at]["text"] for at in spoiled}
        at_fault |= {at for at, record in enumerate(batch) if record["text"] in disputed}
    return is_caught, len(flagged), len(flagged & (spoiled | at_fault))


def measure(splits):
    files = sorted((CORPORA / "small/udhr").iterdir())
    foreign = [file.read_text("utf-8") for file in files if file.name.startswith(LANGUAGES)]
    results, clean, alarms = defaultdict(list), defaultdict(list), []

    def try_every_damage(name, order, batch, draw, holdout):
        for kind, (rule, _) in DAMAGE.items():
            for share in SHARES[: 1 if rule == "giveaway" else 2]:
                results[order, len(batch), share, kind, name].append(
                    try_damage(batch, kind, share, draw, holdout, foreign)
                )

    for name, records in corpora():
        chance = random.Random(name)
        for split in range(splits):  # a fault that one reference lacks would otherwise fail draw after draw
            shuffled, half = chance.sample(records, len(records)), len(records) // 2
            check(written("reference.jsonl", shuffled[:half]), "--save-baseline", "baseline.json")
            written("holdout.jsonl", holdout := shuffled[:300])
            for size in SIZES:
                for _ in range(CLEAN_DRAWS):
                    batch = chance.sample(shuffled[half:], size)
                    failed = check(written("batch.jsonl", batch), "--against", "baseline.json")
                    clean["shuffled", size].append(bool(failed))
                    alarms += [("shuffled", name, size, split, rule) for rule in failed.values()]
                try_every_damage(name, "shuffled", batch, split, holdout)
        for size in SIZES:
            for window in range(WINDOWS):
                start = (len(records) - size) * window // (WINDOWS - 1)
                batch, rest = records[start : start + size], records[:start] + records[start + size :]
                check(written("reference.jsonl", rest), "--save-baseline", "baseline.json")
                failed = check(written("batch.jsonl", batch), "--against", "baseline.json")
                clean["in file order", size].append(bool(failed))
                alarms += [("in file order", name, size, start, rule) for rule in failed.values()]
                if window == 1:
                    try_every_damage(name, "in file order", batch, window, holdout)
    return results, clean, alarms


def report(results, clean, alarms):
    print("| batches | spoiled | caught by the right rule | flagged rightly | missed |\n|---|---|---|---|---|")
    for group in sorted({key[:3] for key in results}, reverse=True):
        tries = [(key, each) for key, some in results.items() if key[:3] == group for each in some]
        caught, flagged, rightly = (sum(each[part] for _, each in tries) for part in range(3))
        missed = sorted({f"{key[3]} ({key[4]})" for key, each in tries if not each[0]})
        print(
            f"| {group[1]:,} {group[0]} | {group[2]:.0%} | {caught} of {len(tries)} ({caught / len(tries):.1%}) "
            f"| {rightly / max(flagged, 1):.1%} | {', '.join(missed)} |"
        )
    print("\nLowest shares of records flagged rightly:")
    precision = {
        key: sum(e[2] for e in some) / sum(e[1] for e in some)
        for key, some in results.items()
        if any(e[1] for e in some)
    }
    for key in sorted(precision, key=precision.get)[:8]:
        print(f"- {precision[key]:.0%}", *key)
    print(
        "\nClean batches that failed:",
        *(f"{key}: {sum(some)} of {len(some)}" for key, some in clean.items()),
        sep="\n- ",
    )
    for *where, rule in alarms:
        print("-", *where, rule["name"], rule["count"], ascii(rule["findings"][0]["detail"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        report(*measure(int(sys.argv[1]) if sys.argv[1:] else 5))

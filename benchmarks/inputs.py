"""The benchmark's inputs, made on first use: from the real corpora if TEXTVEC_CORPORA is set, else generated."""

import csv
import gzip
import json
import os
import re
import shutil
import sysconfig
import tarfile
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent.parent / "build" / "bench"
CORPORA = Path(os.environ["TEXTVEC_CORPORA"]).resolve() if os.environ.get("TEXTVEC_CORPORA") else None

_LATIN = "etaoinshrdlcumwfgypbvk"
_GCIDE, _LINUX = Path("/usr/share/dictd/gcide.dict.dz"), Path("/usr/src/linux-source-6.1.tar.xz")
_MAKERS = {}


def path(name):
    target = FOLDER / ("real" if CORPORA else "generated") / name
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f"draft-{name}")
        shutil.rmtree(draft, ignore_errors=True)
        _MAKERS[name](draft)
        draft.rename(target)
    return target.resolve()


def megabytes(name):
    target = path(name)
    return (
        sum(
            file.stat().st_size
            for file in (
                (each for each in target.rglob("*") if each.is_file() and each.suffix != ".csv")
                if target.is_dir()
                else [target]
            )
        )
        / 1e6
    )


def _makes(*names):
    def register(maker):
        _MAKERS.update(dict.fromkeys(names, maker))
        return maker

    return register


def zipf_texts(documents, length, letters=_LATIN, seed=0, space=" "):
    """Texts of random words, drawn with a probability that falls with rank."""
    spelling, drawing = np.random.default_rng(0), np.random.default_rng(seed)
    ranks = np.arange(1, 100_001)
    sizes = np.maximum(spelling.poisson(1 + 0.65 * np.log(ranks)), 1)
    words = np.array(["".join(spelling.choice(list(letters), size)) for size in sizes], object)
    cumulative = np.cumsum((ranks + 1.5) ** -1.15)
    for _ in range(documents):
        drawn = cumulative.searchsorted(drawing.random(drawing.integers(length // 2, length * 3 // 2)) * cumulative[-1])
        yield space.join(words[drawn])


def _folder(real, documents, length, **style):
    def make(target):
        if CORPORA:
            target.symlink_to(CORPORA / real)
            return
        for number, text in enumerate(zipf_texts(documents, length, **style)):
            file = target / "ab"[number % 2] / f"{number}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")

    return make


_MAKERS["reviews"] = _folder("aclImdb/train", 25_000, 240)
_MAKERS["test-reviews"] = _folder("aclImdb/test", 25_000, 240, seed=1)
_MAKERS["novels"] = _folder("novels150", 150, 120_000)
_MAKERS["russian"] = _folder("russian", 178, 22_000, letters="оеаинтсрвлкмдпуяызбгч")


def _records(folder="reviews"):
    root = path(folder)
    for name in sorted(file.relative_to(root).as_posix() for file in root.rglob("*.txt")):
        yield {"id": name, "label": name.partition("/")[0], "text": (root / name).read_text("utf-8")}


def _write_lines(target, lines):
    with open(target, "w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def _write_jsonl(target, texts):
    _write_lines(target, (json.dumps({"text": text}, ensure_ascii=False) for text in texts))


_MAKERS["reviews.jsonl"] = lambda target: _write_lines(target, map(json.dumps, _records()))
_MAKERS["test-reviews.jsonl"] = lambda target: _write_lines(target, map(json.dumps, _records("test-reviews")))
_MAKERS["few-reviews.jsonl"] = lambda target: _write_lines(target, map(json.dumps, islice(_records(), 3000)))
_MAKERS["reviews.json"] = lambda target: target.write_text(json.dumps(list(_records())))
_MAKERS["reviews.txt"] = lambda target: _write_lines(target, (record["text"] for record in _records()))
_MAKERS["reviews.jsonl.gz"] = lambda target: target.write_bytes(gzip.compress(path("reviews.jsonl").read_bytes(), 6))
_MAKERS["three.jsonl"] = lambda target: _write_jsonl(target, ["the movie was great", "it was dull", "a great film"])


def _write_csv(target, records):
    with open(target, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "label", "text"])
        writer.writeheader()
        writer.writerows(records)


_MAKERS["reviews.csv"] = lambda target: _write_csv(target, _records())


@_makes("short-records.csv")
def _short_records(target):
    lines = path("short-lines.txt").read_text("utf-8").splitlines()
    _write_csv(target, ({"id": number, "label": number % 3, "text": line} for number, line in enumerate(lines)))


@_makes("reviews.parquet", "reviews.arrow")
def _reviews_in_columns(target):
    import pyarrow
    from pyarrow import feather, parquet

    write = parquet.write_table if target.suffix == ".parquet" else feather.write_feather
    write(pyarrow.Table.from_pylist(list(_records())), target)


@_makes("reviews.xlsx")
def _reviews_workbook(target):
    import pandas

    pandas.DataFrame(_records()).replace(r"[\x00-\x08]|[\x0b-\x1f]", " ", regex=True).to_excel(target, index=False)


@_makes("reviews-x10.jsonl", "reviews-x24.jsonl")
def _repeated(target):
    once = path("reviews.jsonl").read_bytes()
    with open(target, "wb") as file:
        file.writelines([once] * int(target.stem.rpartition("x")[2]))


@_makes("entries.csv")
def _entries(target):
    """5,000 entries in 50 categories: the commonest words, of which a third are wildcards, and 500 phrases."""
    words = re.findall("[a-z]+", path("reviews.txt").read_text("utf-8")[:3_000_000].lower())
    common = [word for word, _ in Counter(words).most_common(4500)]
    entries = [f"{word[:6]}*" if rank % 3 == 0 and len(word) > 3 else word for rank, word in enumerate(common)]
    entries += [" ".join(pair) for pair, _ in Counter(pairwise(words)).most_common(500)]
    _write_lines(target, (f"category{number % 50},{entry}" for number, entry in enumerate(entries)))


@_makes("one-document.txt")
def _one_document(target):
    with open(target, "wb") as file:
        file.writelines([path("reviews.txt").read_bytes()] * 6)


@_makes("one-word.txt.gz")
def _one_word(target):
    with gzip.open(target, "wb", 1) as file:
        file.writelines([b"a" * 10**6] * 500 + [b" word"])


_MAKERS["no-spaces.txt"] = lambda target: target.write_text("alpha,beta.gamma;" * 6_000_000)
_MAKERS["blank-lines.txt"] = lambda target: target.write_text("\n" * 10**7 + "word\n")
_MAKERS["equal-lines.txt"] = lambda target: _write_lines(target, ["the same few words again and again"] * 20_000)


@_makes("short-lines.txt", "two-million-lines.txt")
def _short_lines(target):
    words = path("reviews.txt").read_text("utf-8").split()
    starts = (number * 8 % len(words) for number in range(2_000_000 if "million" in target.name else 400_000))
    _write_lines(target, (" ".join(words[start : start + 8]) for start in starts))


@_makes("tweets.txt")
def _tweets(target):
    """The first twenty words of each review."""
    _write_lines(target, (" ".join(record["text"].split()[:20]) for record in _records()))


@_makes("queries.txt")
def _queries(target):
    """The first ten words of a thousand reviews that are not in the corpus."""
    _write_lines(target, (" ".join(record["text"].split()[:10]) for record in islice(_records("test-reviews"), 1000)))


@_makes("source-code.jsonl")
def _source_code(target):
    """The Python files of some installed libraries, a file a record."""
    packages = Path(sysconfig.get_path("purelib"))
    files = [file for name in ("numpy", "pandas", "scipy", "sklearn") for file in (packages / name).rglob("*.py")]
    _write_jsonl(target, (file.read_text("utf-8", "replace") for file in sorted(files)))


@_makes("posts.jsonl")
def _posts(target):
    """News items, newsgroup posts and tweets, with their headers, links and garbled characters."""
    if not CORPORA:
        _write_jsonl(target, zipf_texts(25_000, 200, seed=4))
        return
    texts = [file.read_text("latin-1") for file in sorted((CORPORA / "20news-bydate-train").glob("*/*"))]
    for name, column in (("labelled/ag_news.csv", 2), ("dirty/disaster-tweets.csv", 3)):
        with open(CORPORA / name, encoding="utf-8", newline="") as file:
            texts += [row[column] for row in csv.reader(file)]
    _write_jsonl(target, (text.replace("\0", "") for text in texts))


@_makes("growing.txt", "five-million-words.txt")
def _growing(target):
    """Log-like lines, each with ten words that are never seen again."""
    lines = 500_000 if "million" in target.name else 100_000
    ids = (" ".join(f"k{n * 2654435761 % 2**36:09x}" for n in range(at * 10, at * 10 + 10)) for at in range(lines))
    _write_lines(target, (f"request served for keys {some} in time" for some in ids))


@_makes("million-words.txt")
def _million_words(target):
    """A word list: the reviews' own, and made-up ones in mixed case."""
    words = set(re.findall("[a-z]{4,}", path("reviews.txt").read_text("utf-8")))
    made_up = (f"{'kK'[number % 2]}{number * 2654435761 % 2**36:09x}" for number in range(10**6 - len(words)))
    _write_lines(target, [*sorted(words), *made_up])


@_makes("devanagari.jsonl", "tamil.jsonl")
def _indic(target):
    """The long a of Tamil can be half of another vowel, which puts Python's NFC on its slow path."""
    consonants, vowels = ("கரனசதமலவபட", "ாி") if "tamil" in target.name else ("करनसतमलहपद", "ाि")
    syllables = [consonant + vowel for consonant in consonants for vowel in ("", "", *vowels)]
    _write_jsonl(target, zipf_texts(10_000, 130, syllables))


@_makes("thai.txt")
def _thai(target):
    """The real messages five times over, run together in other groups each time, so that the cache cannot help."""
    if not CORPORA:
        _write_lines(target, zipf_texts(100_000, 22, "กนรมอยวลสดาเ", space=""))
        return
    text = "".join(file.read_text("utf-8") for file in sorted((CORPORA / "small/thai").iterdir()))
    pieces = text.split()
    regrouped = ("".join(pieces[at : at + size]) for size in range(1, 6) for at in range(0, len(pieces), size))
    _write_lines(target, regrouped)


@_makes("template.jsonl")
def _template(target):
    """A form letter with a few blanks, each filled from a short list, so that every text is like very many others."""
    chance = np.random.default_rng(0)
    letter = "dear {} your order of {} units of part {} will ship from depot {} on day {} thank you for your custom"
    _write_jsonl(target, (letter.format(*blanks) for blanks in chance.integers(0, 30, (250_000, 5)).tolist()))


_MAKERS["equal-texts.jsonl"] = lambda target: _write_jsonl(
    target, ["the same few words again and again and again"] * 500_000
)


def _dictionary():
    """GCIDE, an entry a record, from Debian's dict-gcide. Without it, generated text of about that size."""
    if not _GCIDE.exists():
        return zipf_texts(125_000, 55, seed=2)
    text = gzip.decompress(_GCIDE.read_bytes()).decode("latin-1")
    return re.split(r"\n\n(?=\S)", text)


def _linux():
    """Linux without `drivers/`, a file a record, from Debian's linux-source-6.1."""
    if not _LINUX.exists():
        yield from zipf_texts(40_000, 1200, seed=3)
        return
    with tarfile.open(_LINUX, "r|xz") as archive:
        for member in archive:
            if (
                member.isfile()
                and member.name.split("/")[1] != "drivers"
                and member.name.endswith((".c", ".h", ".rst", ".txt", ".S", ".dts", ".dtsi", ".yaml"))
            ):
                yield archive.extractfile(member).read().decode(errors="replace").replace("\0", "")


_MAKERS["dictionary.jsonl"] = lambda target: _write_jsonl(target, _dictionary())
_MAKERS["linux.jsonl"] = lambda target: _write_jsonl(target, _linux())


def _texts_of(target):
    with open(
        path(f"{target.name.removeprefix('draft-').partition('.')[0].removesuffix('-shards')}.jsonl"), "rb"
    ) as lines:
        yield from (json.loads(line)["text"] for line in lines)


@_makes("dictionary.csv", "linux.csv", "posts.csv", "source-code.csv")
def _as_csv(target):
    _write_csv(target, ({"id": number, "label": "", "text": text} for number, text in enumerate(_texts_of(target))))


@_makes("dictionary.parquet", "linux.parquet")
def _as_parquet(target):
    """In row groups of some 16 MB, as tools that write for parallel readers do."""
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.table({"text": list(_texts_of(target))})
    parquet.write_table(table, target, row_group_size=max(len(table) * (16 << 20) // table.nbytes, 1))


@_makes("linux-shards")
def _gzip_shards(target):
    target.mkdir()
    with open(path("linux.jsonl"), "rb") as lines:
        for number, some in enumerate(iter(lambda: lines.readlines(10 << 20), [])):
            (target / f"part-{number:03}.jsonl.gz").write_bytes(gzip.compress(b"".join(some), 6))

"""What a run holds in memory and in the temporary folder, as seen from outside."""

import io
import sys
import tracemalloc
from unittest import mock

import pytest
from support import Saved, jsonl, main, of_texts, refusal, tiny_limits, vectorized, write

from textvec_cli import Vectorizer


def vectorized_with_peak(text):
    write("long.txt", text)
    tracemalloc.start()
    try:
        return vectorized("long.txt", "--max-length", 8, "--jobs", 1), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("ten_bytes", "bag"),
    [("sentence  ", {"sentence": 400_000}), ("да，，", {"да": 400_000}), ("b" * 10, {})],
    ids=["spaces", "wide commas", "one long word"],
)
@pytest.mark.slow
def test_a_long_text_is_never_held_whole(ten_bytes, bag):
    """Four megabytes need under one more than a tenth of them do. The rest of the peak is the same for any text."""
    with tiny_limits(1 << 15):
        of_texts([f"aa {ten_bytes}"])  # so that imports are not measured
        _, short_peak = vectorized_with_peak(f"aa {ten_bytes * 40_000} aa")
        saved, long_peak = vectorized_with_peak(f"aa {ten_bytes * 400_000} aa")
    assert saved.bags == [{"aa": 2} | bag]
    assert long_peak - short_peak < 1_000_000


def test_the_temporary_folder_is_needed_only_when_memory_is_full(spool_folder):
    spool_folder.rmdir()
    assert of_texts(["aa bb", "bb"], "--jobs", 1).dense == [[1, 1], [0, 1]]
    with tiny_limits():
        assert "cannot use temporary space" in refusal(
            "vectorize", write("c.jsonl", jsonl(["aa bb", "bb"])), "--jobs", 1
        )


def test_python_needs_no_temporary_folder_in_one_process(spool_folder):
    spool_folder.rmdir()
    with tiny_limits():
        assert Vectorizer().fit_transform(["aa bb", "bb"]).toarray().tolist() == [[1, 1], [0, 1]]


class Stream(io.BytesIO):
    """A standard stream that notes which files are in a folder whenever it is used."""

    def __init__(self, folder, data=b""):
        super().__init__(data)
        self.folder, self.files = folder, set()

    def read(self, size=-1):
        self.files.update(self.folder.glob("*/*"))
        return super().read(size)

    read1 = read

    def write(self, data):
        self.files.update(self.folder.glob("*/*"))
        return super().write(data)


def test_spooled_counts_are_freed_before_the_matrix_is_written(spool_folder):
    files_left = []
    for longest, row in [("1", [1, 1]), ("2", [1, 1, 1])]:
        reading, writing = Stream(spool_folder, jsonl(["aa bb"] * 40)), Stream(spool_folder)
        stdin, stdout = io.TextIOWrapper(reading), io.TextIOWrapper(writing)
        with tiny_limits(), mock.patch.multiple(sys, stdin=stdin, stdout=stdout):
            assert main(["vectorize", "-", "--ngram-range", "1", longest, "--jobs", "1", "-o", "-"]) == 0
        assert Saved(writing.getvalue()).dense == [row] * 40
        assert reading.files  # the counts
        assert writing.files  # the rows, so the folder is still there
        assert not reading.files & writing.files
        files_left.append(len(writing.files))
    assert files_left[0] == files_left[1]  # the counts of n-grams are gone too

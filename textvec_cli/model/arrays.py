"""Idioms for ragged arrays: many short lists laid end to end, with the offsets that part them."""

from collections.abc import Collection, Container, Iterator, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_LARGE_BYTES = 8 << 20


def lengths_of(items: Collection[Sized]) -> Array:
    """The items ["ab", "", "cde"] give [2, 0, 3]."""
    return np.fromiter(map(len, items), np.int64, len(items))


def offsets_of(sizes: Array) -> Array:
    """Sizes [2, 0, 3] give offsets [0, 2, 2, 5]."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def sizes_of(offsets: Array) -> Array:
    sizes: Array = offsets[1:] - offsets[:-1]
    return sizes


def starts_and_sizes(is_terminator: Array) -> tuple[Array, Array]:
    """Returns the start and size of each row, given a mask of the terminators that end the rows.

    The mask [0, 0, 1, 1] gives starts [0, 3] and sizes [2, 0].
    """
    ends = is_terminator.nonzero()[0]
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    return starts, ends - starts


def row_numbers(offsets: Array) -> Array:
    """The row of each element: offsets [0, 2, 2, 5] give [0, 0, 2, 2, 2]."""
    return np.arange(len(offsets) - 1).repeat(sizes_of(offsets))


def ranges(starts: Array, sizes: Array) -> Array:
    """Concatenates ranges of integers: starts [10, 20] and sizes [2, 3] give [10, 11, 20, 21, 22]."""
    offsets = offsets_of(sizes)
    positions: Array = (starts - offsets[:-1]).repeat(sizes)
    positions += np.arange(offsets[-1])
    return positions


def row_sums(values: Array, offsets: Array) -> Array:
    """The sum of each row, with 0 for an empty one, which `reduceat` alone gets wrong."""
    sums = np.zeros(len(offsets) - 1, np.float64 if values.dtype.kind == "f" else np.int64)
    filled = sizes_of(offsets).nonzero()[0]
    sums[filled] = np.add.reduceat(values, offsets[filled], dtype=sums.dtype)
    return sums


def row_groups(offsets: Array, elements: int, rows: int) -> Iterator[tuple[int, int]]:
    """Yields (start, end) ranges of consecutive rows, each with at most `elements` elements and `rows` rows.

    A row with more elements than that is a group of its own. Offsets [0, 2, 4, 9], with limits of 4 elements and 10
    rows, give (0, 2) and (2, 3).
    """
    first, end = 0, len(offsets) - 1
    while first < end:
        last = int(offsets.searchsorted(offsets[first] + elements, "right")) - 1
        last = min(max(last, first + 1), first + rows)
        yield first, last
        first = last


def sorted_distinct(values: Array) -> Array:
    """What `np.unique` gives, but for integers it is several times as fast. It sorts `values` in place."""
    values.sort()
    return values.compress(np.append([True], values[1:] != values[:-1])[: len(values)])


def one_of_each(ids: Array, is_wanted: Array | None = None) -> Array:
    """The index of one occurrence of each wanted id: [7, 3, 7] may give [1, 2]. It is far quicker than `np.unique`."""
    if is_wanted is not None:
        wanted: Array = is_wanted.nonzero()[0]
        return wanted.take(one_of_each(ids.take(wanted))) if len(wanted) else wanted
    places, claims = (ids - ids.min()).astype(np.intp), np.arange(len(ids), dtype=np.int32)
    written = np.empty(places.max() + 1, np.int32)
    written[places] = claims  # of several writes to a place, one stays
    winners: Array = (written.take(places) == claims).nonzero()[0]
    return winners


def joined(parts: list[Array], dtype: Any = np.int64) -> Array:
    """Concatenates the arrays. No arrays give an empty one of `dtype`, and a single array is not copied."""
    if len(parts) == 1:
        return parts[0]
    return np.concatenate(parts) if parts else np.zeros(0, dtype)


def with_room(array: Array, size: int, fill: int = 0) -> Array:
    """The array, or a longer copy of it, with at least `size` elements. It grows in steps, not each time."""
    if size <= len(array):
        return array
    growth = len(array) if array.nbytes < _LARGE_BYTES else len(array) // 4
    longer = np.zeros((max(size, len(array) + growth), *array.shape[1:]), array.dtype)  # zero pages are free until used
    longer[: len(array)] = array
    if fill:
        longer[len(array) :] = fill
    return longer


def taken[T](names: Sequence[T], indices: Array) -> list[T]:
    return list(map(names.__getitem__, indices.tolist()))


def among(names: list[str], chosen: Container[str]) -> Array:
    """Returns a mask of the names that are in `chosen`."""
    if not chosen:
        return np.zeros(len(names), bool)
    return np.fromiter(map(chosen.__contains__, names), bool, len(names))


def coded(values: Sequence[str | None], names: Sequence[str]) -> Array:
    """Returns each value's place among the names, or -1 for None: [b, None, a] with names [a, b] gives [1, -1, 0]."""
    code_of: dict[str | None, int] = {None: -1, **{name: code for code, name in enumerate(names)}}
    return np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))

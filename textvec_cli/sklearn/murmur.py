"""MurmurHash3, the hash that `HashingVectorizer` is defined by, for a whole array of strings at a time."""

import numpy as np
from sklearn.utils import murmurhash3_32

from textvec_cli.model.arrays import Array
from textvec_cli.model.strings import NUL_STAND_IN, Spans

_MOST_BYTES = 64  # each four bytes take a round of NumPy calls, so the few longer strings are hashed one by one
_FIRST_BYTES = np.array([0, 0xFF, 0xFFFF, 0xFFFFFF], np.uint32)


def murmur3(strings: Spans) -> Array:
    """The signed 32-bit hash of each string's UTF-8, with a seed of 0. The constants are Austin Appleby's."""
    buffer, starts, sizes = strings.buffer.replace(NUL_STAND_IN, b"\0"), strings.starts, strings.sizes
    four_bytes_at: Array = np.ndarray(len(buffer) - 3, "<u4", buffer, strides=(1,))
    hashes, unfinished = np.zeros(len(sizes), np.uint32), np.arange(len(sizes))
    for done in range(0, min(sizes.max(initial=0), _MOST_BYTES), 4):
        unfinished = unfinished.compress(sizes.take(unfinished) >= done + 4)
        mixed = hashes.take(unfinished) ^ _scrambled(four_bytes_at[starts.take(unfinished) + done])
        hashes[unfinished] = _rotated(mixed, 13) * 5 + 0xE6546B64
    hashes ^= _scrambled(four_bytes_at[starts + (sizes & ~3)] & _FIRST_BYTES.take(sizes & 3))
    hashes ^= sizes.astype(np.uint32)
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        hashes = (hashes ^ hashes >> shift) * factor
    for long in (sizes > _MOST_BYTES).nonzero()[0]:
        hashes[long] = murmurhash3_32(buffer[starts[long] : starts[long] + sizes[long]], positive=True)
    return hashes.view(np.int32)


def _scrambled(values: Array) -> Array:
    return _rotated(values * 0xCC9E2D51, 15) * 0x1B873593


def _rotated(values: Array, bits: int) -> Array:
    return values << bits | values >> 32 - bits

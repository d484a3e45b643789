"""Finding phrases and dictionary entries among word codes, a whole array at a time."""

from typing import NamedTuple

import numpy as np

from textvec_cli.model.arrays import Array, joined
from textvec_cli.model.keys import ABSENT, KeyTable
from textvec_cli.text.entries import ROOT, Entries

_NONE = -1


class Found(NamedTuple):
    """Matches that do not overlap. A start may be there several times, if entries of one length match together."""

    starts: Array
    ends: Array
    nodes: Array


class EntryFinder:
    """Finds what `Entries.matches` does, for the entries of two or more words."""

    def __init__(self, entries: Entries) -> None:
        steps = np.array(list(entries.children), np.int64).reshape(-1, 2)
        children = np.arange(1, len(steps) + 1, dtype=np.int32)
        self._steps = KeyTable()
        self._child = np.empty(len(steps), np.int32)
        self._child[self._steps.intern([_keys(*steps.T)])] = children
        self._is_end, self._has_children = np.zeros((2, len(steps) + 1), bool)
        self._is_end[list(entries.categories)] = self._has_children[steps[:, 0]] = True
        # These two go by symbol, and have a last entry for a word that has none.
        self._first_node = np.full(steps[:, 1].max(initial=0) + 2, _NONE, np.int32)
        starts_a_phrase = (steps[:, 0] == ROOT) & self._has_children[children]
        self._first_node[steps[starts_a_phrase, 1]] = children[starts_a_phrase]
        self._may_follow = np.zeros(len(self._first_node), bool)
        self._may_follow[steps[steps[:, 0] != ROOT, 1]] = True
        # These two go by word code. A word that matches several wildcards has an entry in several layers.
        self._firsts, self._followers = np.zeros((2, 0, 0), np.int32)

    def learn(self, symbols_by_code: list[list[int]]) -> None:
        """Takes note of the symbols of the next word codes."""
        symbols = np.full((max(map(len, symbols_by_code), default=0), len(symbols_by_code)), _NONE, np.int32)
        for layer, row in enumerate(symbols):
            row[:] = [some[layer] if layer < len(some) else _NONE for some in symbols_by_code]
        self._firsts = _extended(self._firsts, self._first_node[symbols])
        self._followers = _extended(self._followers, np.where(self._may_follow[symbols], symbols, _NONE))

    def find(self, codes: Array, breaks: Array, is_half: Array) -> Found:
        """No match crosses a break, or ends with half of a word, as `won` is of `won't`."""
        followers = [np.append(layer.take(codes), np.int32(_NONE)) for layer in self._followers]
        may_follow = np.any([layer != _NONE for layer in followers], axis=0) & ~breaks
        firsts = [layer.take(codes) for layer in self._firsts]
        places = [((nodes != _NONE) & may_follow[1:]).nonzero()[0] for nodes in firsts]
        starts, nodes = joined(places), joined(list(map(np.take, firsts, places)))
        matches, size = [], 1
        while len(starts):
            steps = [self._step(nodes, layer.take(starts + size)) for layer in followers]
            starts, nodes = joined([starts.take(went) for went, _ in steps]), joined([to for _, to in steps])
            size += 1
            is_end = self._is_end.take(nodes) & ~is_half.take(starts + size - 1)
            matches.append(Found(starts[is_end], starts[is_end] + size, nodes[is_end]))
            goes_on = self._has_children.take(nodes) & may_follow.take(starts + size)
            starts, nodes = starts[goes_on], nodes[goes_on]
        return _leftmost_longest(Found(*(joined([each[part] for each in matches]) for part in range(3))), len(codes))

    def _step(self, nodes: Array, symbols: Array) -> tuple[Array, Array]:
        """Which of the nodes have a child for their symbol, and those children."""
        ids = self._steps.find([_keys(nodes, symbols)])
        went = (ids != ABSENT).nonzero()[0]
        return went, self._child.take(ids.take(went))


def _keys(nodes: Array, symbols: Array) -> Array:
    keys: Array = nodes.astype(np.uint64) << np.uint64(32) | symbols.astype(np.uint32)
    return keys


def _extended(layers: Array, more: Array) -> Array:
    more = -np.sort(-more, axis=0)  # the entries that are in use come first
    more = more[(more != _NONE).any(axis=1)]
    both = np.full((max(len(layers), len(more)), layers.shape[1] + more.shape[1]), _NONE, np.int32)
    both[: len(layers), : layers.shape[1]], both[: len(more), layers.shape[1] :] = layers, more
    return both


def _leftmost_longest(found: Found, words: int) -> Found:
    """`found` has the shorter matches first."""
    end_at = np.zeros(words, np.int32)
    end_at[found.starts] = found.ends  # of several writes to a place, the last stays
    starts = (end_at > 0).nonzero()[0]
    ends = end_at.take(starts)
    # A match that begins inside no earlier one wins. From a winner, the first match after its end wins too.
    wins = np.append(starts >= np.maximum.accumulate(np.append(0, ends))[:-1], True)
    successor = np.append(starts.searchsorted(ends), len(starts))
    successor[wins.take(successor)] = len(starts)  # a sure winner needs no jump to it
    jumping = (successor < len(starts)).nonzero()[0]
    while len(jumping):  # each round doubles the length of the jumps
        targets = successor.take(jumping)
        wins[targets[wins.take(jumping)]] = True
        successor[jumping] = targets = successor.take(targets)
        jumping = jumping[targets < len(starts)]
    end_at[starts[~wins[:-1]]] = 0
    is_kept = end_at.take(found.starts) == found.ends
    return Found(*(part[is_kept] for part in found))

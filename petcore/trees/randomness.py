"""SplitMix64 (Steele, Lea and Flood, 2014), written out because NumPy does not promise its streams.

A generator is an array of one uint64, its state.
"""

import numpy as np

from petcore.jit import inlined, kernel

_STEP = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _scramble(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def start_stream(generator: np.ndarray, seed: int, stream: int) -> None:
    """Move to one of the seed's independent streams."""
    generator[0] = _scramble(_scramble(np.uint64(seed)) + np.uint64(stream + 1) * _STEP)


@inlined
def uniform(generator: np.ndarray) -> float:
    """From [0, 1)."""
    generator[0] += _STEP
    return np.int64(_scramble(generator[0]) >> np.uint64(11)) * 2.0**-53


@inlined
def below(generator: np.ndarray, limit: int) -> int:
    return int(uniform(generator) * limit)


@kernel
def _shuffle(items: np.ndarray, generator: np.ndarray, seed: int) -> None:
    start_stream(generator, seed, 0)
    for last in range(len(items) - 1, 0, -1):
        other = below(generator, last + 1)
        items[last], items[other] = items[other], items[last]


def permutation(n: int, seed: int) -> np.ndarray:
    items = np.arange(n, dtype=np.int64)
    _shuffle(items, np.empty(1, np.uint64), seed)
    return items


@kernel
def _draw_bags(bags: np.ndarray, generator: np.ndarray, seed: int, first_tree: int, n_draws: int) -> None:
    for tree in range(len(bags)):
        start_stream(generator, seed, 2 * (first_tree + tree) + 1)  # even streams grow the trees
        for _ in range(n_draws):
            bags[tree, below(generator, bags.shape[1])] += 1


def draw_bags(n: int, seed: int, trees: range, share: float = 1.0) -> np.ndarray:
    """(n_trees, n) uint8: how often each of n items is drawn in each tree's sample of `share`·n draws."""
    bags = np.zeros((len(trees), n), np.uint8)
    _draw_bags(bags, np.empty(1, np.uint64), seed, trees.start, max(1, round(share * n)))
    return bags

"""The scratch arrays that growing and pruning work in, allocated once for a batch of trees."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import inlined, trailing_zeros
from petcore.trees.nodes import CANCELLED, NO_ROOM
from petcore.trees.ranking import Ranks

T = TypeVar("T")

# A node that awaits its turn. Its cases are [start, end), and [gap_start, gap_end) at `share` of their weight.
VISIT = np.dtype(
    [(name, np.int64) for name in ("node", "branch", "start", "end", "gap_start", "gap_end", "free")]
    + [(name, np.float64) for name in ("share", "positive", "negative")]
    + [("spent", np.uint64)]  # a bit for each of the first 64 features, if it is nominal and was tested higher up
    + [("depth", np.int32), ("n_constant", np.int32)]
    + [(name, np.bool_) for name in ("largest", "returning", "unit")],  # `unit`: each of its cases weighs 1
    align=True,
)


class Workspace(NamedTuple):
    """A case is a row at a node: 2·row + label. A node's cases are a slice of `cases`."""

    cases: np.ndarray  # uint32
    weights: np.ndarray  # by row; its weight at the node in hand
    held: np.ndarray  # beside `cases`; the weight that a case had at a split whose value it lacks
    spare: np.ndarray  # uint32; (n_rows + 1,)
    stack: np.ndarray  # VISIT
    branches: np.ndarray  # VISIT; those of the latest split
    histogram: np.ndarray  # weight at 2·code + label; all 0 between uses
    sizes: np.ndarray  # uint32; cases by code; all 0 between uses
    marks: np.ndarray  # uint64; a bit for each code in use; all 0 between uses
    marked_words: np.ndarray  # uint64; a bit for each word of `marks` in use
    seen: np.ndarray  # uint32; the codes in use, ascending
    cancel: np.ndarray  # (1,) uint8; shared between threads, and raised to stop


def new_workspace(ranks: Ranks, n_rows: int, room: int, cancel: np.ndarray) -> Workspace:
    """Its arrays are long, but untouched pages cost nothing."""
    n_codes = max(2, ranks.most_levels) + 1
    # Only a child with at most half its parent's weight gets a copy of its cases, so copies nest log2(n) deep.
    n_cases = room * n_rows * (n_rows.bit_length() + 2 if ranks.has_gaps else 2)
    return Workspace(
        cases=np.empty(n_cases, np.uint32),
        weights=np.empty(len(ranks.labels)),
        held=np.empty(n_cases if ranks.has_gaps else 0),
        spare=np.empty(n_rows + 1, np.uint32),
        stack=np.empty(room * (n_rows + 8), VISIT),
        branches=np.empty(min(n_codes, n_rows + 2), VISIT),
        histogram=np.zeros(2 * n_codes),
        sizes=np.zeros(n_codes, np.uint32),
        marks=np.zeros(n_codes // 64 + 1, np.uint64),
        marked_words=np.zeros(n_codes // 4096 + 1, np.uint64),
        seen=np.empty(n_codes, np.uint32),
        cancel=cancel,
    )


def run_with_room(attempt: Callable[[int], tuple[int, T]]) -> tuple[int, T]:
    """Call `attempt(room)`, which gives a kernel's result and what it made, with ever more room until it has enough."""
    room = 1
    while (outcome := attempt(room))[0] == NO_ROOM:
        room *= 4
    if outcome[0] == CANCELLED:
        raise Cancelled
    return outcome


@inlined
def copy_items(items: np.ndarray, to: np.ndarray) -> None:
    for index in range(len(items)):
        to[index] = items[index]


@inlined
def load_cases(work: Workspace, ranks: Ranks, rows: np.ndarray, counts: np.ndarray) -> None:
    """Make the rows, each counted so many times, the cases of a root, and put that at the bottom of the stack."""
    size, positive, negative, is_weighted = 0, 0.0, 0.0, len(ranks.weights) > 0
    for index, row in enumerate(rows):
        label, weight = ranks.labels[row], counts[index] * (ranks.weights[row] if is_weighted else 1.0)
        work.cases[np.uint64(size)] = 2 * row + label
        work.weights[row] = weight
        size += counts[index] > 0
        positive += weight * label
        negative += weight * (1 - label)
    root = work.stack[0]
    root["node"] = root["branch"] = root["start"] = root["gap_start"] = root["gap_end"] = 0
    root["depth"] = root["n_constant"] = root["spent"] = 0
    root["end"] = root["free"] = size
    root["positive"], root["negative"] = positive, negative
    root["largest"], root["returning"], root["unit"] = True, False, positive + negative == size and not is_weighted


@inlined
def tally(work: Workspace, codes: np.ndarray, n_levels: int, cases: np.ndarray, with_sizes: bool) -> int:
    """Add the cases to `histogram`, and list their codes in `seen`. Returns how many those are."""
    marks, marked_words, first_word = work.marks, work.marked_words, np.uint64(0)
    for case in cases:
        code = codes[case >> 1]
        work.histogram[2 * code + (case & 1)] += work.weights[case >> 1]
        if with_sizes:
            work.sizes[code] += 1
        if n_levels < 64:  # one word, which then need not go through memory
            first_word |= np.uint64(1) << np.uint64(code & 63)
        else:
            marks[code >> 6] |= np.uint64(1) << np.uint64(code & 63)
            marked_words[code >> 12] |= np.uint64(1) << np.uint64((code >> 6) & 63)
    if n_levels < 64:
        marks[0], marked_words[0] = first_word, 1
    return _list_marked(marks, marked_words[: (n_levels >> 12) + 1], work.seen)


@inlined
def _list_marked(marks: np.ndarray, marked_words: np.ndarray, seen: np.ndarray) -> int:
    """Move the marked codes into `seen`, ascending, and return their number."""
    n_seen = np.uint64(0)
    for group in range(len(marked_words)):
        words = marked_words[group]
        marked_words[group] = 0
        while words:
            word = np.uint64(64 * group) + trailing_zeros(words)  # type: ignore[call-arg]
            words &= words - np.uint64(1)
            bits = marks[word]
            marks[word] = 0
            while bits:
                seen[n_seen] = np.uint64(64) * word + trailing_zeros(bits)
                n_seen += np.uint64(1)
                bits &= bits - np.uint64(1)
    return np.int64(n_seen)  # type: ignore[return-value]

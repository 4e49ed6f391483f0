"""The scratch arrays that growing and pruning work in, allocated once for a batch of trees."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import inlined, trailing_zeros
from petcore.trees.nodes import CANCELLED, NO_ROOM
from petcore.trees.ranking import Ranks

# A node that awaits its turn. Its cases are [start, end), and [gap_start, gap_end) at `share` of their weight.
VISIT = np.dtype(
    [(name, np.int64) for name in ("node", "branch", "start", "end", "gap_start", "gap_end", "free")]
    + [(name, np.float64) for name in ("share", "positive", "negative")]
    + [("depth", np.int32), ("n_constant", np.int32), ("largest", np.bool_), ("returning", np.bool_)],
    align=True,
)


class Workspace(NamedTuple):
    """A case is a row at a node: 2·row + label, with a weight. A node's cases are a slice of `cases`."""

    cases: np.ndarray  # uint32
    weights: np.ndarray
    spare_cases: np.ndarray  # (n_rows + 1,)
    spare_weights: np.ndarray
    stack: np.ndarray  # VISIT
    branches: np.ndarray  # VISIT; those of the latest split
    histogram: np.ndarray  # weight at 2·code + label; all 0 between uses
    sizes: np.ndarray  # uint32; cases by code; all 0 between uses
    marks: np.ndarray  # uint64; a bit for each code in use; all 0 between uses
    marked_words: np.ndarray  # uint64; a bit for each word of `marks` in use
    seen: np.ndarray  # uint32; the codes in use, ascending
    cancel: np.ndarray  # (1,) uint8; shared between threads, and raised to stop


def run_with_room(attempt: Callable[[Workspace, int], int], ranks: Ranks, n_rows: int, cancel: np.ndarray) -> int:
    """Call `attempt(workspace, room)` with ever more room, until it has enough. Untouched pages cost nothing."""
    n_codes = max(2, int(ranks.n_levels.max())) + 1
    n_branches = min(n_codes, n_rows + 2)
    # Only a child with at most half its parent's weight gets a copy of its cases, so copies nest log2(n) deep.
    copies = n_rows.bit_length() + 2 if ranks.gaps.any() else 2
    room = 1
    while True:
        work = Workspace(
            cases=np.empty(room * copies * n_rows, np.uint32),
            weights=np.empty(room * copies * n_rows),
            spare_cases=np.empty(n_rows + 1, np.uint32),
            spare_weights=np.empty(n_rows + 1),
            stack=np.empty(room * (n_rows + 8), VISIT),
            branches=np.empty(n_branches, VISIT),
            histogram=np.zeros(2 * n_codes),
            sizes=np.zeros(n_codes, np.uint32),
            marks=np.zeros(n_codes // 64 + 1, np.uint64),
            marked_words=np.zeros(n_codes // 4096 + 1, np.uint64),
            seen=np.empty(n_codes, np.uint32),
            cancel=cancel,
        )
        result = attempt(work, room)
        if result == CANCELLED:
            raise Cancelled
        if result != NO_ROOM:
            return result
        room *= 4


@inlined
def load_cases(work: Workspace, ranks: Ranks, rows: np.ndarray, counts: np.ndarray) -> None:
    """Make the rows, each weighing its count, the cases of a root, and put that at the bottom of the stack."""
    size, positive, total = 0, 0, 0
    for index, row in enumerate(rows):
        work.cases[np.uint64(size)] = 2 * row + ranks.labels[row]
        work.weights[np.uint64(size)] = counts[index]
        size += counts[index] > 0
        positive += counts[index] * ranks.labels[row]
        total += counts[index]
    root = work.stack[0]
    root["node"] = root["branch"] = root["start"] = root["gap_start"] = root["gap_end"] = 0
    root["depth"] = root["n_constant"] = 0
    root["end"] = root["free"] = size
    root["positive"], root["negative"] = positive, total - positive
    root["returning"] = False


@inlined
def mark(work: Workspace, code: int) -> None:
    work.marks[code >> 6] |= np.uint64(1) << np.uint64(code & 63)
    work.marked_words[code >> 12] |= np.uint64(1) << np.uint64((code >> 6) & 63)


@inlined
def list_marked(work: Workspace, n_levels: int) -> int:
    """Move the marked codes into `seen`, ascending, and return their number."""
    n_seen = np.uint64(0)
    for group in range((n_levels >> 12) + 1):
        words = work.marked_words[group]
        work.marked_words[group] = 0
        while words:
            word = np.uint64(64 * group) + trailing_zeros(words)  # type: ignore[call-arg]
            words &= words - np.uint64(1)
            bits = work.marks[word]
            work.marks[word] = 0
            while bits:
                work.seen[n_seen] = np.uint64(64) * word + trailing_zeros(bits)
                n_seen += np.uint64(1)
                bits &= bits - np.uint64(1)
    return np.int64(n_seen)  # type: ignore[return-value]

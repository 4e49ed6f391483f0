"""A node's cases in order of value, for all the columns that have many values, in one list.

C4.5 scores every column at every node. The list is put in order once and keeps it as it is parted, so a node reads
its share straight through, however large the table. A column's lowest value is left out, and worked out from the
node's totals: a column of mostly zeros then costs only its other cells.
"""

from typing import Any, NamedTuple

import numpy as np

from petcore.jit import by_reference, inlined, kernel
from petcore.trees.partition import push_order
from petcore.trees.ranking import NARROW, Ranks
from petcore.trees.workspace import Workspace, copy_items

# A visit's entries are [start, end), and those of [gap_start, gap_end). `last` is the sibling that is visited last.
SPAN = np.dtype(
    [(name, np.int64) for name in ("start", "end", "gap_start", "gap_end", "free")] + [("last", np.bool_)], align=True
)
_STAYS, _MOVES = 1, 2


class Presorted(NamedTuple):
    """A slot is a feature's code, numbered on from those of the features before it."""

    features: np.ndarray  # uint32, ascending; those in the list
    first_slots: np.ndarray  # (n_features + 1,) int64
    trained: np.ndarray  # uint8, by slot: whether a row of this tree has it. Its numeric features are all here
    entries: np.ndarray  # uint64: a slot above a case; ascending within a span
    spans: np.ndarray  # SPAN; one for each visit of `Workspace.stack`
    sides: np.ndarray  # uint8, by row


def new_presorted(ranks: Ranks, features: np.ndarray, n_rows: int, room: int) -> Presorted:
    """With a place in the list for each of `features` that is not quicker to count by code."""
    first_slots = np.zeros(len(ranks.n_levels) + 1, np.int64)
    listed = np.empty_like(features)
    n_listed, n_entries = _choose(ranks, features, n_rows, first_slots, listed)
    return Presorted(
        features=listed[:n_listed],
        first_slots=first_slots,
        trained=np.empty(first_slots[-1], np.uint8),
        entries=np.empty(room * (6 if ranks.has_gaps else 3) * (n_entries + 1), np.uint64),
        spans=np.empty(room * (n_rows + 8) if n_listed else 1, SPAN),
        sides=np.empty(len(ranks.labels), np.uint8),
    )


@kernel
def _choose(
    ranks: Ranks, features: np.ndarray, n_rows: int, first_slots: np.ndarray, listed: np.ndarray
) -> tuple[int, int]:
    ranks = by_reference(ranks)
    n_listed = n_entries = 0
    for feature in features:
        n_levels, n_above = ranks.n_levels[feature], ranks.n_above[feature]
        if not ranks.n_categories[feature]:
            first_slots[feature + 1] = n_levels + 1
            if n_levels > NARROW or n_levels**2 > len(ranks.labels) or 4 * n_above < len(ranks.labels):
                listed[n_listed] = feature
                n_listed += 1
                n_entries += min(n_above, n_rows)
    for feature in range(len(ranks.n_levels)):
        first_slots[feature + 1] += first_slots[feature]
    return n_listed, n_entries


@inlined
def row_of(entry: np.uint64) -> np.uint64:
    return np.uint64(np.uint32(entry)) >> np.uint64(1)


@inlined
def load_entries(lists: Presorted, ranks: Ranks, cases: np.ndarray, counted: np.ndarray) -> None:
    """List the cases of a root, and note which values they have, also of the `counted` features."""
    entries, sides, trained = lists.entries, lists.sides, lists.trained
    sides[:] = 0
    trained[:] = 0
    for case in cases:
        sides[case >> 1] = 1
    size = np.uint64(0)
    for feature in lists.features:
        slot = np.uint64(lists.first_slots[feature])
        for item in ranks.ascending[feature, : ranks.n_above[feature]]:
            slot += np.uint64(item & 1)
            entries[size] = (slot << np.uint64(32)) | np.uint64(item >> 1)
            size += sides[item >> 2]
    for entry in entries[:size]:
        trained[entry >> np.uint64(32)] = 1
    for feature in counted:
        if not ranks.n_categories[feature] and ranks.n_levels[feature] > 2:
            codes, marks = ranks.codes[feature], trained[lists.first_slots[feature] :]
            for case in cases:
                marks[codes[case >> 1]] = 1
    root = lists.spans[0]
    root["start"] = root["gap_start"] = root["gap_end"] = 0
    root["end"] = root["free"] = size


@inlined
def _set_span(span: Any, start: int, end: int, free: int) -> None:
    span["start"], span["end"], span["free"] = start, end, free
    span["gap_start"] = span["gap_end"] = 0


@inlined
def _set_sides(sides: np.ndarray, cases: np.ndarray, side: int) -> None:
    for case in cases:
        sides[case >> 1] = side


@inlined
def _part_in_two(lists: Presorted, cases: np.ndarray, children: np.ndarray, spans: np.ndarray) -> None:
    """The entries of the first child stay, and those of any second move to the free room. Gaps do both."""
    start, end, free = spans[0]["start"], spans[0]["end"], spans[0]["free"]
    for index, child in enumerate(children):
        _set_sides(lists.sides, cases[child["start"] : child["end"]], _STAYS + index)
    _set_sides(lists.sides, cases[children[0]["gap_start"] : children[0]["gap_end"]], np.int64(_STAYS | _MOVES))
    staying, moving, sides = lists.entries[start:end], lists.entries[free:], lists.sides
    n_staying = n_moving = np.uint64(0)
    for entry in staying:
        side = np.uint64(sides[row_of(entry)])
        staying[n_staying] = moving[n_moving] = entry
        n_staying += side & np.uint64(1)
        n_moving += side >> np.uint64(1)
    _set_span(spans[0], start, start + np.int64(n_staying), free)
    if len(children) == 2:
        _set_span(spans[1], free, free + np.int64(n_moving), free + np.int64(n_moving))


@inlined
def _part_by_category(
    entries: np.ndarray,
    codes: np.ndarray,
    missing: int,
    sizes: np.ndarray,
    branches: np.ndarray,
    largest: int,
    children: np.ndarray,
    spans: np.ndarray,
) -> None:
    """Into [missing | the branches, in the order in which they were pushed]."""
    start, end, free = spans[0]["start"], spans[0]["end"], spans[0]["free"]
    parted, spare = entries[start:end], entries[free : free + end - start]
    for index, entry in enumerate(parted):
        spare[index] = entry
        sizes[codes[row_of(entry)]] += 1
    # From here `sizes` holds where each code's next entry goes.
    position = gap_end = start + sizes[missing]
    sizes[missing] = n_placed = 0
    for turn in range(len(branches)):
        code = branches[push_order(turn, largest)]["branch"]
        size, sizes[code] = sizes[code], position - start
        if n_placed < len(children) and children[n_placed]["branch"] == code:
            span = spans[n_placed]
            _set_span(span, position, position + size, free)
            span["gap_start"], span["gap_end"], span["last"] = start, gap_end, n_placed == 0
            n_placed += 1
        position += size
    for entry in spare:
        code = codes[row_of(entry)]
        parted[sizes[code]] = entry
        sizes[code] += 1
    sizes[missing] = 0
    for branch in branches:
        sizes[branch["branch"]] = 0


@inlined
def part_entries(
    lists: Presorted,
    work: Workspace,
    codes: np.ndarray,
    missing: int,
    n_branches: int,
    largest: int,
    floor: int,
    height: int,
) -> bool:
    """Share the entries of the visit that was at `floor` among the children now there. False if there is no room."""
    children, spans, branches = work.stack[floor:height], lists.spans[floor:height], work.branches[:n_branches]
    if spans[0]["free"] + spans[0]["end"] - spans[0]["start"] >= len(lists.entries):
        return False
    if len(children) > 2:
        _part_by_category(lists.entries, codes, missing, work.sizes, branches, largest, children, spans)
        return True
    for branch in branches:
        if branch["branch"] != children[0]["branch"] and branch["branch"] != children[-1]["branch"]:
            _set_sides(lists.sides, work.cases[branch["start"] : branch["end"]], np.int64(0))
    _part_in_two(lists, work.cases, children, spans)
    return True


@inlined
def gather_entries(entries: np.ndarray, span: Any) -> bool:
    """Make [start, end) all of the span's entries. False if there is no room."""
    own, gaps, free = entries[span["start"] : span["end"]], entries[span["gap_start"] : span["gap_end"]], span["free"]
    size = len(own) + len(gaps)
    if not len(gaps):
        return True
    if free + size > len(entries):
        return False
    merged, n_own = entries[free : free + size], 0
    for index in range(size):
        takes_own = n_own < len(own) and (index - n_own == len(gaps) or own[n_own] < gaps[index - n_own])
        merged[index] = own[n_own] if takes_own else gaps[index - n_own]
        n_own += takes_own
    if span["last"]:  # the parent's room is no longer needed
        copy_items(merged, entries[span["gap_start"] :])
        _set_span(span, span["gap_start"], span["gap_start"] + size, free)
    else:
        _set_span(span, free, free + size, free + size)
    return True

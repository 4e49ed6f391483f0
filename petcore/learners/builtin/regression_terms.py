"""How LogisticRegression turns a column into terms, and how firmly it draws each term's coefficient towards 0.

Neither depends on how the column is coded: on its unit, its zero, or whether two values are words or numbers.
"""

from dataclasses import dataclass

import numpy as np

_MOST_CATEGORIES = 100  # of one column; its rarer ones share a term
# A term that rests on n rows gets the precision (few / n)², which holds a handful of rows back and then fades fast.
# For gaps it is the cube: why a few cells were empty says little of why the next one is.
_FEW_ROWS, _FEW_GAPS = 3, 50


@dataclass(frozen=True)
class ColumnTerms:
    """A term for each category, or one for a number, and a last one for a gap if any training row has one.

    The values' terms are centred, and a gap has 0 in them: it acts as the mean, plus whatever its own term earns.
    """

    slots: np.ndarray | None  # each category's term; None for a number, or for a column of two categories
    centres: np.ndarray
    scale: float
    has_gap_term: bool
    has_few_gaps: bool  # so few that the penalty, and not the rows, decides what a gap adds
    ridge: np.ndarray  # each term's precision under the full ridge penalty
    caution: np.ndarray  # and what is added to it where a term rests on few rows

    @property
    def n_parameters(self) -> int:
        """One of the categories' terms is implied by the others."""
        return len(self.ridge) - (self.slots is not None)

    def of(self, cells: np.ndarray) -> np.ndarray:
        """(n_cells, n_terms) float64."""
        gaps, terms = np.isnan(cells), np.zeros((len(cells), len(self.ridge)))
        known = cells[~gaps, None].astype(np.float64)
        if self.slots is not None:
            known = self.slots[known.astype(int)] == np.arange(len(self.centres))
        terms[~gaps, : len(self.centres)] = (known - self.centres) / self.scale
        if self.has_gap_term:
            terms[:, -1] = gaps
        return terms


def column_terms(cells: np.ndarray, n_categories: int) -> ColumnTerms:
    """From a column's training cells, which must vary. Under the full ridge, a column is expected to move the log
    odds by a standard deviation of 1."""
    known = cells[~np.isnan(cells)].astype(np.float64)
    slots, scale = None, 1.0
    if not len(known) or np.ptp(known) == 0:
        centres = ridge = caution = np.empty(0)
    elif n_categories and len(np.unique(known)) > 2:
        slots = _slots(known.astype(int), n_categories)
        counts = np.bincount(slots[known.astype(int)])
        centres = counts / len(known)
        ridge, caution = np.full(len(counts), 1 - np.sum(centres**2)), (_FEW_ROWS / counts) ** 2
    else:
        centres, scale, ridge = known.mean(keepdims=True), float(known.std()), np.ones(1)
        off_the_median = (known - np.median(known)) / scale
        n_off = np.count_nonzero(off_the_median)
        caution = np.array([(_FEW_ROWS / n_off) ** 2 * np.sum(off_the_median**2) / n_off])
    n_gaps, few = len(cells) - len(known), min(_FEW_GAPS, len(cells) / 4)
    if n_gaps:
        ridge = np.append(ridge, n_gaps * len(known) / len(cells) ** 2)
        caution = np.append(caution, (few / n_gaps) ** 3)
    return ColumnTerms(slots, centres, scale, n_gaps > 0, n_gaps < few, ridge, caution)


def _slots(codes: np.ndarray, n_categories: int) -> np.ndarray:
    """The commonest categories come first. Of those that are equally common, all get a term of their own, or none."""
    counts = np.bincount(codes, minlength=n_categories)
    order = np.argsort(-counts, kind="stable")
    too_few = counts[order[_MOST_CATEGORIES]] if n_categories > _MOST_CATEGORIES else 0
    return np.minimum(np.argsort(order), np.count_nonzero(counts > too_few))

"""How LogisticRegression turns a column into terms, and how firmly it draws each term's coefficient towards 0.

Neither depends on how the column is coded: on its unit, its zero, or whether two values are words or numbers.
"""

from dataclasses import dataclass, field

import numpy as np

_MOST_CATEGORIES = 100  # of one column; its rarer ones share a term
# A term that rests on n rows gets the precision (few / n)², which holds a handful of rows back and then fades fast.
# For gaps it is the cube: why a few cells were empty says little of why the next one is.
_FEW_ROWS, _FEW_GAPS = 3, 50
_STIFFNESS = 4.0  # a spline's bend is expected to matter half as much as its slope


@dataclass(frozen=True)
class ColumnTerms:
    """A term for each category, or for a number and each bend of its spline; and one for a gap, if training had any.

    The values' terms are centred, and a gap has 0 in them: it acts as the mean, plus whatever its own term earns.
    """

    slots: np.ndarray | None  # each category's term; None for a number, or for a column of two categories
    centres: np.ndarray
    scale: float
    has_gap_term: bool
    has_few_gaps: bool  # so few that the penalty, and not the rows, decides what a gap adds
    ridge: np.ndarray  # each term's precision under the full ridge penalty
    caution: np.ndarray  # and what is added to it where a term rests on few rows
    knots: tuple[float, ...] = ()
    bends: np.ndarray = field(default_factory=lambda: np.empty((1, 0)))  # its further terms, from `spline_parts`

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
        elif self.knots:
            known = np.hstack([known, np.einsum("rp,pt->rt", spline_parts(known[:, 0], self.knots), self.bends)])
        terms[~gaps, : len(self.centres)] = (known - self.centres) / self.scale
        if self.has_gap_term:
            terms[:, -1] = gaps
        return terms


def spline_parts(values: np.ndarray, knots: tuple[float, ...]) -> np.ndarray:
    """(n_values, 1 + n_knots): the value, and then the cube of its excess over each knot.

    Beyond the last knot each cube goes on as a straight line. Any restricted cubic spline is the same either way, and
    this way a far value loses no digits.
    """
    within = (np.minimum(values, knots[-1])[:, None] - np.array(knots)).clip(0)
    beyond = (values - knots[-1]).clip(0)[:, None]
    return np.column_stack([values, within**3 + 3 * within**2 * beyond])


def _bends(known: np.ndarray, knots: tuple[float, ...]) -> np.ndarray:
    """Harrell's terms, remixed so that they are uncorrelated with the number and each other, and have its spread."""
    *inner, before, last = knots
    mixing = np.eye(1 + len(knots), 1 + len(inner))
    mixing[-2:, 1:] = np.array([np.subtract(inner, last), np.subtract(before, inner)]) / (last - before)
    terms = np.einsum("rp,pt->rt", spline_parts(known, knots), mixing)
    terms -= terms.mean(axis=0)
    spread = terms[:, 0].std()
    for term in range(1, terms.shape[1]):
        for earlier in range(term):
            overlap = np.mean(terms[:, term] * terms[:, earlier]) / spread**2
            terms[:, term] -= overlap * terms[:, earlier]
            mixing[:, term] -= overlap * mixing[:, earlier]
        factor = spread / terms[:, term].std()
        terms[:, term] *= factor
        mixing[:, term] *= factor
    return mixing[:, 1:]


def column_terms(cells: np.ndarray, n_categories: int, knots: tuple[float, ...] = ()) -> ColumnTerms:
    """From a column's training cells, which must vary. Under the full ridge, a column is expected to move the log
    odds by a standard deviation of 1."""
    known = cells[~np.isnan(cells)].astype(np.float64)
    slots, scale, bends = None, 1.0, np.empty((1, 0))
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
        if knots:
            bends = _bends(known, knots)
            centres = np.append(centres, np.einsum("p,pt->t", spline_parts(known, knots).mean(axis=0), bends))
            ridge, caution = np.append(ridge, [_STIFFNESS] * len(bends.T)), np.repeat(caution, len(centres))
    n_gaps, few = len(cells) - len(known), min(_FEW_GAPS, len(cells) / 4)
    if n_gaps:
        ridge = np.append(ridge, n_gaps * len(known) / len(cells) ** 2)
        caution = np.append(caution, (few / n_gaps) ** 3)
    return ColumnTerms(slots, centres, scale, n_gaps > 0, n_gaps < few, ridge, caution, knots, bends)


def _slots(codes: np.ndarray, n_categories: int) -> np.ndarray:
    """The commonest categories come first. Of those that are equally common, all get a term of their own, or none."""
    counts = np.bincount(codes, minlength=n_categories)
    order = np.argsort(-counts, kind="stable")
    too_few = counts[order[_MOST_CATEGORIES]] if n_categories > _MOST_CATEGORIES else 0
    return np.minimum(np.argsort(order), np.count_nonzero(counts > too_few))

"""PETBlend's small neural network, for smooth interactions and slanted borders, which trees can only draw in steps.

It has one hidden layer on the linear model's terms. Each fold has its own units, and all folds learn side by side, so
that the inner loops are long enough for the processor to take several numbers at once.
"""

import math
from dataclasses import dataclass

import numpy as np

from petcore.errors import Cancelled
from petcore.jit import inlined, kernel
from petcore.learners.builtin.linear import Linear, Terms, draw_sample
from petcore.learners.meta.out_of_fold import FOLDS
from petcore.learners.training import Training, derive_seed
from petcore.trees.randomness import start_stream, uniform

_UNITS = 16  # for each fold
_STEPS, _BATCH, _RATE = 600, 128, 0.08
_LASSO, _RIDGE = 0.3, 0.1  # they fade as 1/√rows and 1/rows
_NUMBER_SCALE = 3.5  # gives a number's term a variance of about 1


@dataclass(frozen=True)
class Network(Linear):
    """A linear model plus hinges: terms·weights + max(0, terms·hidden)·outputs."""

    hidden: np.ndarray  # (n_terms, n_units)
    outputs: np.ndarray  # (n_units,)

    def weigh(self, table: np.ndarray) -> np.ndarray:
        sums = super().weigh(table)
        _add_hinges(table, self.hidden, self.outputs, np.empty(len(self.outputs)), sums)
        return sums


def fit_network(training: Training, terms: Terms, folds: np.ndarray) -> tuple[Network, np.ndarray]:
    """The mean of the folds' networks, and each training row's held-out logit."""
    values, sample = training.data.values[training.rows], draw_sample(training)
    labels = training.labels[sample]
    weights = np.ones(len(sample)) if training.weights is None else training.weights[sample]
    table = terms.of(values[sample])
    scales, constant = np.ones(table.shape[1]), np.zeros(table.shape[1])
    scales[len(scales) - len(terms.ranks) :] = _NUMBER_SCALE
    negative, positive = np.bincount(labels, weights, 2)
    constant[0] = math.log((positive + 0.5) / (negative + 0.5))

    says = (folds[sample, None] != np.arange(FOLDS)) * weights[:, None]
    state = np.zeros((4, len(scales) + 1, FOLDS * _UNITS), np.float32)
    rows = ((table * scales).astype(np.float32), labels, says / says.mean(axis=0), constant[0])
    work = (np.empty(FOLDS * _UNITS, np.float32), np.empty(1, np.uint64), training.execution.cancel)
    _learn(*rows, weights.sum(), derive_seed(training.seed, "network"), state, *work)
    if training.execution.cancel[0]:
        raise Cancelled

    hidden, outputs, held_out = state[0, :-1] * scales[:, None], state[0, -1].astype(float), np.empty(len(folds))
    for fold in range(FOLDS):
        own = slice(fold * _UNITS, (fold + 1) * _UNITS)
        alone = Network(terms, constant, hidden[:, own].copy(), outputs[own])
        held_out[folds == fold] = alone.logits(values[folds == fold])
    return Network(terms, constant, hidden, outputs / FOLDS), held_out


@inlined
def _sum_inputs(row: np.ndarray, hidden: np.ndarray, inputs: np.ndarray) -> None:
    for unit in range(len(inputs)):
        inputs[unit] = 0
    for term, value in enumerate(row):
        if value:
            line = hidden[term]
            for unit in range(len(inputs)):
                inputs[unit] += value * line[unit]


@kernel
def _add_hinges(
    table: np.ndarray, hidden: np.ndarray, outputs: np.ndarray, inputs: np.ndarray, sums: np.ndarray
) -> None:
    for place, row in enumerate(table):
        _sum_inputs(row, hidden, inputs)
        total = 0.0
        for unit in range(len(inputs)):
            total += max(inputs[unit], 0.0) * outputs[unit]
        sums[place] += total


@inlined
def _add_gradient(
    row: np.ndarray, label: int, says: np.ndarray, intercept: float, state: np.ndarray, inputs: np.ndarray
) -> None:
    """Of one row's log loss, which counts `says` times in each fold's network."""
    weights, gradient, zero = state[0], state[1], np.float32(0)
    _sum_inputs(row, weights, inputs)
    for fold in range(len(says)):
        own, outputs, to_outputs = inputs[fold * _UNITS :], weights[-1, fold * _UNITS :], gradient[-1, fold * _UNITS :]
        logit = zero
        for unit in range(_UNITS):
            logit += max(own[unit], zero) * outputs[unit]
        miss = np.float32(says[fold] * (1 / (1 + math.exp(-intercept - logit)) - label))
        for unit in range(_UNITS):
            to_outputs[unit] += miss * max(own[unit], zero)
            own[unit] = miss * outputs[unit] * np.float32(own[unit] > 0)
    for term, value in enumerate(row):
        if value:
            line = gradient[term]
            for unit in range(len(inputs)):
                line[unit] += value * inputs[unit]


@inlined
def _start_gradient(state: np.ndarray, lasso: float, ridge: float) -> None:
    """With the penalties' part. A group lasso on all of a term's weights in a network lets it ignore useless terms."""
    weights, gradient = state[0], state[1]
    for term in range(len(weights)):
        for first in range(0, weights.shape[1], _UNITS):
            own, to_own, squares = weights[term, first:], gradient[term, first:], np.float32(1e-6)
            for unit in range(_UNITS):
                squares += own[unit] * own[unit]
            penalty = np.float32(ridge + lasso * (0 < term < len(weights) - 1) / math.sqrt(squares))
            for unit in range(_UNITS):
                to_own[unit] = penalty * own[unit]


@inlined
def _take_step(state: np.ndarray, step: int, rate: float) -> None:
    """Adam's (Kingma and Ba, 2015)."""
    size, quick, slow = (
        np.float32(rate * math.sqrt(1 - 0.98**step) / (1 - 0.9**step)),
        np.float32(0.1),
        np.float32(0.02),
    )
    for term in range(state.shape[1]):
        weights, gradient, mean, square = state[0, term], state[1, term], state[2, term], state[3, term]
        for unit in range(len(weights)):
            mean[unit] += quick * (gradient[unit] - mean[unit])
            square[unit] += slow * (gradient[unit] * gradient[unit] + np.float32(1e-10) - square[unit])
            weights[unit] -= size * mean[unit] / np.sqrt(square[unit])


@kernel
def _learn(
    table: np.ndarray,
    labels: np.ndarray,
    says: np.ndarray,
    intercept: float,
    n_cases: float,
    seed: int,
    state: np.ndarray,
    inputs: np.ndarray,
    generator: np.ndarray,
    cancel: np.ndarray,
) -> None:
    """`state` has the weights, their gradient, and its running mean and square. The outputs' follow the terms'."""
    start_stream(generator, seed, 0)
    n_terms = table.shape[1]
    for term, line in enumerate(state[0]):
        width = 1.7 / math.sqrt(4 if term == 0 else _UNITS if term == n_terms else n_terms)
        for unit in range(len(line)):
            line[unit] = width * (uniform(generator) - 0.5)
    row, batch = 0, min(_BATCH, len(table))
    for step in range(1, _STEPS + 1):
        if cancel[0]:
            return
        _start_gradient(state, batch * _LASSO / math.sqrt(n_cases), batch * _RIDGE / n_cases)
        for _ in range(batch):
            _add_gradient(table[row], labels[row], says[row], intercept, state, inputs)
            row = (row + 1) % len(table)
        _take_step(state, step, _RATE * min(1.0, 2 * (1 - step / _STEPS)))

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import petcore
from petcore.errors import Cancelled
from petcore.learners.registry import PAPER_LEARNERS
from petcore.learners.spec import Ability
from petcore.learners.training import Execution, Training
from petcore.learners.variants import parse_variant
from petcore.models.fitting import train as train_model
from petcore.models.outline import outline
from tests.learners.made_up import dataset
from tests.trees.helpers import awkward

seeds = st.integers(0, 10_000)
learners = st.sampled_from(PAPER_LEARNERS)


def training_on(data, execution):
    return Training(data, np.arange(len(data), dtype=np.uint32), 0, execution)


def predict(learner, data, seed=0):
    return petcore.fit(learner, data, seed=seed).predict(data)


@given(learners, seeds)
def test_swapping_the_classes_mirrors_the_probabilities(learner, seed):
    data = awkward(seed)
    p = predict(learner, data)
    assert ((p >= 0) & (p <= 1)).all()
    assert predict(learner, replace(data, labels=1 - data.labels)) == pytest.approx(1 - p, abs=1e-12)


@given(st.sampled_from(PAPER_LEARNERS[:8]), seeds)
def test_the_order_of_rows_does_not_change_a_single_tree(learner, seed):
    data = awkward(seed)
    shuffled = data.take(np.random.default_rng(seed).permutation(len(data)))
    assert petcore.fit(learner, shuffled).predict(data) == pytest.approx(predict(learner, data), abs=1e-12)


@given(seeds)
def test_a_cft_without_confusion_is_c45(seed):
    data = awkward(seed)
    assert predict("CFT.FE.P[confusion=0]", data) == pytest.approx(predict("C4.5P", data), abs=1e-12)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", ["hepatitis", "tic-tac-toe"])
def test_sharing_trees_and_threads_changes_no_bit(name, threads):
    data = petcore.load_dataset(name)
    training = training_on(data, Execution(threads=threads))
    for learner in PAPER_LEARNERS:
        shared = train_model(parse_variant(learner), training).predictor.predict(data.values, training.execution)
        assert shared.tolist() == predict(learner, data).tolist()


@pytest.mark.parametrize("learner", PAPER_LEARNERS)
def test_only_ensembles_depend_on_the_seed(learner):
    data = petcore.load_dataset("hepatitis")
    same = np.array_equal(predict(learner, data, seed=1), predict(learner, data, seed=2))
    assert same == (Ability.SINGLE_TREE in parse_variant(learner).spec.abilities)


@pytest.mark.parametrize(("learner", "leaves"), [("baggedC4.4", 4344), ("RDTH", 7547), ("RDTF", 17396)])
def test_random_streams_are_those_of_saved_studies(learner, leaves):
    """If this fails, the learner's output has changed, and its revision must be raised."""
    assert round(30 * petcore.fit(learner, petcore.load_dataset("australian")).predictor.leaves()) == leaves


@pytest.mark.parametrize("learner", PAPER_LEARNERS)
def test_data_with_nothing_to_learn_gives_the_base_rate(learner):
    smoothed = "C4.4" in learner or "LC" in learner
    assert predict(learner, dataset([1.0], [1])) == pytest.approx([2 / 3 if smoothed else 1])
    assert predict(learner, dataset(range(8), [0] * 8)) == pytest.approx([0.1 if smoothed else 0] * 8)
    blank = dataset([[np.nan, np.nan, 1]] * 400, [0, 1] * 200, [0, 3, 0])
    assert predict(learner, blank) == pytest.approx([0.5] * 400, abs=0.02 if "bagged" in learner else 0)
    assert petcore.fit(learner, blank).predict(blank.take([])).shape == (0,)


@pytest.mark.parametrize("learner", ["C4.5P", "CFT.LC.UP", "baggedC4.4", "RDTF"])
def test_the_cancel_flag_stops_fitting_and_predicting(learner):
    data, execution = petcore.load_dataset("hepatitis"), Execution()
    execution.cancel[0] = 1
    with pytest.raises(Cancelled):
        train_model(parse_variant(learner), training_on(data, execution))
    with pytest.raises(Cancelled):
        petcore.fit(learner, data).predictor.predict(data.values, execution)


def test_the_cancel_flag_stops_pruning():
    training = training_on(petcore.load_dataset("hepatitis"), Execution())
    train_model(parse_variant("C4.5UP"), training)
    training.execution.cancel[0] = 1
    with pytest.raises(Cancelled):
        train_model(parse_variant("C4.5P"), training)


def test_a_model_can_be_pickled():
    data = awkward(4)
    model = petcore.fit("RDTF", data)
    assert pickle.loads(pickle.dumps(model)).predict(data).tolist() == model.predict(data).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: petcore.fit("C4.4", data.values), "not a ndarray"),
        (lambda data: petcore.fit("C4.4", data.take([])), "no rows"),
        (lambda data: petcore.fit("C44", data), "Did you mean 'C4.4'"),
        (lambda data: petcore.fit(data, "C4.4"), "data set"),
        (lambda data: petcore.fit(None, data), "name of a learner"),
        (lambda data: petcore.fit("RDTF", data, seed=0.5), "whole number"),
        (lambda data: petcore.fit("RDTF[trees=0]", data), "from 1 to"),
        (lambda data: petcore.fit("C4.4", data).predict(data.values), "not a ndarray"),
        (lambda data: petcore.fit("C4.4", dataset(np.eye(2), [0, 1])).predict(data), "lacks the column"),
        (lambda data: petcore.fit("C4.4", replace(data, values=data.values + 3)), "does not declare"),
        (lambda data: petcore.fit("C4.4", replace(data, values=data.values[:2])), "one row per label"),
        (lambda data: petcore.fit("C4.4", replace(data, labels=data.labels + 1)), "0 or 1"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(petcore.PetError, match=message):
        call(dataset([0, 1, 2, 0], [0, 1, 0, 1], [3]))


def test_an_outline_names_every_branch():
    data = dataset([[0, 1]] * 10 + [[1, 1]] * 5 + [[1, 2.5]] * 5, [0] * 15 + [1] * 5, [4, 0])
    model = petcore.fit("C4.4", data)
    assert [(node.parent, node.test, node.positives, node.negatives) for node in outline(model)] == [
        (-1, "", 5, 15),
        (0, "x1 ≤ 1", 0, 15),
        (0, "x1 > 1", 5, 0),
    ]
    nominal = outline(petcore.fit("FullC4.5", dataset([0] * 4 + [2] * 12, [1] * 4 + [0] * 12, [4])))
    assert [(node.test, node.estimate) for node in nominal[1:]] == [
        ("x0 = c0", 1),
        ("x0 = c2", 0),
        ("x0 = c1 or c3", 0.25),
    ]
    with pytest.raises(petcore.PetError, match="not a single tree"):
        outline(petcore.fit("RDTH", data))

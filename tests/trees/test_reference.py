"""Against the trees and probabilities of Quinlan's C4.5 Release 8."""

import gzip
import json

import numpy as np
import pytest

import petcore
from petcore.study.presets import PRESETS
from tests.learners.made_up import fit_as_release_8
from tests.trees.helpers import assert_same_tree, trees_of
from tests.trees.twins import Node


def read_tree(listed, positive):
    entry = next(listed)
    node = Node(entry["weights"][positive], entry["weights"][1 - positive], entry.get("attribute"))
    if "threshold" in entry:
        node.threshold = np.float32(entry["threshold"])
    if node.feature is not None:
        node.children = [read_tree(listed, positive) for _ in entry.get("values", "≤>")]
    return node


@pytest.mark.parametrize("name", PRESETS["paper"].plan.datasets)
def test_trees_and_probabilities_equal_the_reference(shared, name):
    reference = json.loads(gzip.decompress((shared / "c45-reference" / f"{name}.json.gz").read_bytes()))
    external = shared / "data" / "external" / f"{name}.arff"
    data = petcore.load_dataset(external if external.exists() else name)
    assert data.positive == reference["positive"]
    in_training = np.arange(len(data)) % 5 < 3
    train, test = data.take(in_training), data.take(~in_training)

    for learner, variant in [("C4.5P", "pruned"), ("C4.5UP", "unpruned"), ("FullC4.5", "full")]:
        model, expected = fit_as_release_8(learner, train), reference["variants"][variant]
        tree = read_tree(iter(expected["tree"]), reference["classes"].index(data.positive))
        assert_same_tree(trees_of(model, data)[0], tree, tolerance=1e-4)
        assert model.predictor.leaves() == expected["leaves"]
        np.testing.assert_allclose(model.predict(test), expected["frequency"], rtol=0, atol=1e-6)
    laplace = fit_as_release_8("C4.4", train).predict(test)
    np.testing.assert_allclose(laplace, reference["variants"]["full"]["laplace"], rtol=0, atol=1e-6)

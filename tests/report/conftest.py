from dataclasses import replace

import pytest

from petcore.data.catalogue import load_bundled
from petcore.study.api import run_study


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("two") / "two.petlab"
    learners = ["C4.5UP", "C4.4", "CFT.LC.UP", "RDTH[trees=5]"]
    return run_study(["hepatitis", "house-votes"], path, learners=learners, train_sizes=[20, 40, 80], repeats=4)


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """One data set whose every name means something in some format."""
    data = load_bundled("liver")
    features = tuple(replace(feature, name=f"<i>${feature.name}_{{$") for feature in data.features)
    data = replace(
        data, name="=1+1 <b> 50% & $x_{", schema=replace(data.schema, positive="@yes $a$", features=features)
    )
    path = tmp_path_factory.mktemp("awkward") / "awkward.petlab"
    return run_study([data], path, learners=["C4.5P", "CFT.LC.UP[confusion=0.1]"], train_sizes=[20, 40, 80], repeats=3)

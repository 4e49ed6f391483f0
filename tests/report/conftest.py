from dataclasses import replace

import pytest

from petcore.data.catalogue import load_bundled
from petcore.study.api import run_study
from tests.clinic import unscored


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


@pytest.fixture(scope="session")
def lesson(tmp_path_factory):
    return run_study([], tmp_path_factory.mktemp("lesson") / "lesson.petlab", preset="lesson")


@pytest.fixture(scope="session")
def noisy(tmp_path_factory):
    path = tmp_path_factory.mktemp("noise") / "noise.petlab"
    return run_study(
        ["noise-0", "noise-30"], path, learners=["CFT.LC.UP"], train_sizes=[5, 10], repeats=3, test_size=10
    )


@pytest.fixture(scope="session")
def with_subgroups(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subgroups")
    unscored().to_csv(folder / "clinic.csv", index=False)
    options = {"learners": ["C4.4"], "train_sizes": [100], "repeats": 1, "folds": 3, "subgroups": "sex"}
    return run_study(folder / "clinic.csv", folder / "s.petlab", **options)

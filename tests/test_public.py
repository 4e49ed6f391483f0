"""What is pinned here has been promised to users, and may only grow."""

import inspect
import subprocess
import sys

import pytest

import petcore


def test_the_public_names():
    names = [
        "PetError",
        "__version__",
        "analyse",
        "export_model",
        "fit",
        "load_dataset",
        "load_model",
        "open_study",
        "run_study",
        "score",
        "validate",
    ]
    assert petcore.__all__ == dir(petcore) == names
    assert all(getattr(petcore, name).__doc__ for name in names)
    with pytest.raises(AttributeError):
        petcore.Plan  # noqa: B018


@pytest.mark.parametrize(
    ("function", "by_position", "by_keyword"),
    [
        ("load_dataset", "source", "target positive threshold group name"),
        ("fit", "learner data", "seed"),
        ("score", "labels probabilities", ""),
        ("run_study", "data out", "preset learners train_sizes repeats seed test_size jobs scheduler"),
        ("run_study", "data out", "test split_by_time split_by_site folds scores subgroups"),
        ("validate", "labels scores", "subgroups groups thresholds"),
        ("open_study", "path", ""),
        ("load_model", "path", ""),
    ],
)
def test_the_public_parameters(function, by_position, by_keyword):
    parameters = inspect.signature(getattr(petcore, function)).parameters
    assert [name for name, p in parameters.items() if p.kind is not p.KEYWORD_ONLY] == by_position.split()
    assert set(by_keyword.split()) <= set(parameters)


def test_heavy_libraries_load_only_when_needed():
    script = """if True:
        import sys
        heavy = {"numba", "pandas", "sklearn", "matplotlib", "distributed", "PySide6"}
        def show(): print(sorted(heavy & {*sys.modules}))
        import petcore, petcore.cli
        petcore.load_dataset("liver"), petcore.open_study
        show()
        petcore.run_study
        show()
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stdout == "[]\n['numba']\n", ended.stderr

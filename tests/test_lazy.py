import gc
import importlib
import pkgutil

import petcore
import petgui
from petcore.lazy import LazyFunction


def test_every_lazy_function_of_ours_resolves():
    for package in (petcore, petgui):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(found.name)
    named = {thing for thing in gc.get_objects() if type(thing) is LazyFunction}
    ours = [function for function in named if function.module.startswith(("petcore.", "petgui."))]
    ours = [function for function in ours if not function.module.endswith(".added")]  # by other tests
    assert {"run_study", "fit_c45", "lightgbm", "diagram", "export_all"} <= {function.name for function in ours}
    assert all(callable(function.resolve()) for function in ours)

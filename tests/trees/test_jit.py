"""The kernel cache, seen from new processes."""

import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

from numba.extending import is_jitted

import petcore
from petcore.jit import SHIPPED_CPU, kernel_sources
from petcore.study.execution.warmup import warm_up

ONE_KERNEL = """
from petcore.trees.randomness import _shuffle, permutation
print(sorted(permutation(3, 0).tolist()), "loaded" if _shuffle.stats.cache_hits else "compiled")
"""
EVERY_LEARNER = """
import numpy as np, petcore
from numba.core.event import install_recorder
from petcore.learners.registry import BUILT_IN
data = petcore.load_dataset("hepatitis")
with install_recorder("numba:compile") as compiled:
    for name, learner in BUILT_IN.items():
        if learner.family != "scikit-learn":
            petcore.score(data.labels, petcore.fit(name, data.take(np.arange(99))).predict(data))
print([event.data["dispatcher"].__name__ for _, event in compiled.buffer])
"""
EVERY_PART = """
from numba.core.event import install_recorder
from petcore.study.execution.warmup import PARTS
from petcore.trees import all_leaves, growing, pruning
with install_recorder("numba:compile") as compiled:
    for part in PARTS:
        part()
        print(*(len(kernel.signatures) for kernel in (growing._grow, pruning._prune, all_leaves._sum_leaves)))
print(compiled.buffer)
"""


def launch(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)


def test_after_the_warm_up_no_learner_compiles_anything():
    warm_up()
    assert launch(EVERY_LEARNER).stdout == "[]\n"


def test_the_parts_share_out_the_very_kernels_that_a_run_needs():
    warm_up()
    assert launch(EVERY_PART).stdout == "1 0 0\n1 1 1\n1 1 1\n[]\n"


def test_a_damaged_cache_is_rebuilt(tmp_path):
    assert launch(ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "[0, 1, 2] compiled\n"
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    mending = launch(ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path))
    assert mending.stdout == "[0, 1, 2] compiled\n"
    assert "damaged" in mending.stderr
    mended = launch(ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path))
    assert (mended.stdout, mended.stderr) == ("[0, 1, 2] loaded\n", "")


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert launch(ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path / "file")).stdout.startswith("[0, 1, 2]")


def test_the_cache_is_named_after_every_file_that_has_a_kernel():
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(petcore.__path__, "petcore.")]
    kernels = [value for module in modules for value in vars(module).values() if is_jitted(value)]
    files = {Path(kernel.py_func.__code__.co_filename) for kernel in kernels}
    assert {file for file in files if file.is_relative_to(petcore.__path__[0])} == set(kernel_sources()[1:])


def test_kernels_that_ship_with_a_release_are_loaded_wherever_it_is_installed(tmp_path):
    shutil.copytree(petcore.__path__[0], tmp_path / "petcore")
    (tmp_path / "pet_resources").mkdir()
    (tmp_path / "pet_resources" / "__init__.py").touch()
    kernels = str(tmp_path / "pet_resources" / "kernels")
    launch(ONE_KERNEL, NUMBA_CACHE_DIR=kernels, NUMBA_CPU_NAME=SHIPPED_CPU, NUMBA_CPU_FEATURES="")
    installed = f"import sys; sys.path.insert(0, {str(tmp_path)!r}){ONE_KERNEL}"
    assert launch(installed, NUMBA_CACHE_DIR="", XDG_CACHE_HOME=str(tmp_path / "empty")).stdout == "[0, 1, 2] loaded\n"

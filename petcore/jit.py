"""How kernels are compiled and cached.

Kernels allocate nothing: their Python callers fix dtypes and hand them every array. That lets them run without
numba's reference counting, which would otherwise cost more than the work at a small node.

A constant or tuple type that a kernel uses must live in a file that has kernels, since only those name the cache.
"""

import hashlib
import os
import platform
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model
from platformdirs import user_cache_path


def kernel_sources() -> list[Path]:
    """This file, and every other in the package that defines a kernel or a part of one."""
    this = Path(__file__)
    files = sorted(this.parent.rglob("*.py"))
    return [this, *(file for file in files if re.search(rb"\n@(kernel|inlined)\b", file.read_bytes()))]


def _cache_name() -> str:
    # numba checks only a kernel's own file, and would keep stale code after a change in one that it calls.
    system = (sys.platform, platform.machine(), sys.version_info[:2], numba.__version__, numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]
    return hashlib.sha256(repr(system).encode() + b"".join(map(Path.read_bytes, kernel_sources()))).hexdigest()[:16]


def _cache_folder() -> tuple[Path, bool]:
    """And whether it came with the program. A release brings kernels for one system, Python and numba."""
    name, chosen = _cache_name(), os.environ.get("NUMBA_CACHE_DIR")
    shipped = Path(str(files("pet_resources"))) / "kernels" / name
    if not chosen and shipped.is_dir() and all(map(binding.get_host_cpu_features().get, _SHIPPED_NEEDS)):
        return shipped, True
    return Path(chosen or user_cache_path("petlab", appauthor=False) / "kernels") / name, False


# Shipped kernels must run on other computers. On x86-64 they need what processors have had since about 2015.
SHIPPED_CPU, _SHIPPED_NEEDS = (
    ("x86-64-v3", ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"))
    if platform.machine().lower() in ("x86_64", "amd64")
    else ("generic", ())
)
CACHE_FOLDER, _IS_SHIPPED = _cache_folder()
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _OptionalCache(FunctionCache):
    """A cache only saves time, so a damaged or unwritable one must not stop the work."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba's own files are named after the folder of the source, so they could not be moved with it.
        self._cache_file = IndexDataCacheFile(str(CACHE_FOLDER), f"{function.__module__}.{function.__name__}", "")

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        _, (triple, *processor), code = super()._index_key(sig, codegen)
        return sig, (triple, *((SHIPPED_CPU, "") if _IS_SHIPPED else processor)), code

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            warnings.warn(f"The kernel cache in {CACHE_FOLDER} is damaged, and is being rebuilt.", stacklevel=1)
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            if not _IS_SHIPPED:
                CACHE_FOLDER.mkdir(parents=True, exist_ok=True)
                super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)  # type: ignore[call-overload]
    with suppress(RuntimeError):  # numba found no folder that it could write to: compile at every launch
        compiled._cache = _OptionalCache(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function)  # type: ignore[call-overload]


@intrinsic
def trailing_zeros(typing_context: Any, word: Any) -> Any:
    """In a kernel, the place of the lowest set bit of an integer that is not 0."""
    return word(word), lambda context, builder, signature, arguments: builder.cttz(arguments[0], ir.IntType(1)(1))


@intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    """In a kernel, how many of an integer's bits are set."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def either(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """In a kernel, one of two values of a type. LLVM would make an `if` a jump, which the processor cannot foresee."""

    def select(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return if_true(condition, if_true, if_false), select


class _Reference(numba.types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference to {target}")


register_model(_Reference)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:  # type: ignore[override]
        return dict(zip(reference.target.fields, reference.target, strict=True)).get(name)


@lower_getattr_generic(_Reference)
def _load_field(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    fields = builder.bitcast(address, context.get_value_type(reference.target).as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, fields, 0, reference.target.fields.index(name)))


def _refer_to(typing_context: Any, fields: Any) -> Any:
    def address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(cgutils.alloca_once_value(builder, arguments[0]), cgutils.voidptr_t)

    return _Reference(fields)(fields), address


# In a kernel, a stand-in for a named tuple of many arrays. numba passes a tuple to each part word by word, and
# compiling all those copies would take longer than the rest of the kernel.
by_reference: Any = intrinsic(_refer_to)

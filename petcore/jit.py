"""How kernels are compiled and cached.

Kernels allocate nothing: their Python callers fix dtypes and hand them every array. That lets them run without
numba's reference counting, which would otherwise cost more than the work at a small node.

A constant or tuple type that a kernel uses must live in a file that has kernels, since only those name the cache.
"""

import hashlib
import os
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model
from platformdirs import user_cache_path


def kernel_sources() -> list[Path]:
    """This file, and every other in the package that defines a kernel or a part of one."""
    this = Path(__file__)
    files = sorted(this.parent.rglob("*.py"))
    return [this, *(file for file in files if re.search(rb"\n@(kernel|inlined)\b", file.read_bytes()))]


def _cache_folder() -> Path:
    # numba checks only a kernel's own file, and would keep stale code after a change in one that it calls.
    digest = hashlib.sha256(f"{Path(__file__).parent} {numba.__version__} {numba.config.BOUNDSCHECK}".encode())  # type: ignore[attr-defined]
    for source in kernel_sources():
        digest.update(source.read_bytes())
    home = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("petlab", appauthor=False) / "kernels"
    return Path(home) / digest.hexdigest()[:16]


CACHE_FOLDER = _cache_folder()
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _OptionalCache(FunctionCache):
    """A cache only saves time, so a damaged or unwritable one must not stop the work."""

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
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)  # type: ignore[call-overload]
    # The folder is read here, once, so other users of numba in this process keep their own.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)  # type: ignore[attr-defined]
    with suppress(RuntimeError):  # no folder can be written: compile at every launch
        compiled._cache = _OptionalCache(function)
    numba.config.CACHE_DIR = theirs  # type: ignore[attr-defined]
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

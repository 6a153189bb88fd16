"""The decorator that compiles a kernel, and the primitives that all learners share."""

import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import caching, serialize, sigutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from treevo.files import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])


class _CheckedEntries(caching.CompileResultCacheImpl):
    """Damaged machine code would crash the process, so it is stored under zlib's checksum."""

    # Only the folder that we name. Numba's other places would go stale.
    _locator_classes = caching.CompileResultCacheImpl._locator_classes[:1]

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), level=1)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class _ForgivingCache(caching.FunctionCache):
    """Numba's cache, in which any fault means compiling again."""

    _impl_class = _CheckedEntries

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()  # or a damaged index would stop the new code from being saved
            return None
        # After a failed or a simultaneous write, the index can point at code for other types.
        arguments, _ = sigutils.normalize_signature(signature)
        return found if found and found.signature.args == tuple(arguments) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


@cache
def _cache_folder(part: str) -> Path:
    """Numba misses an edit to a callee in another file, so each state of the code has a folder."""
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "treevo"
    )
    return Path(root, f"{Path(part).stem}-{source_digest('compiled.py', part)}")


def _compile(function: Function, **options: Any) -> Function:
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    _, part, *inner = function.__module__.split(".")
    config: Any = numba.config
    previous = config.CACHE_DIR
    try:
        with suppress(RuntimeError):  # there is no home, or the folder cannot be written
            config.CACHE_DIR = str(_cache_folder(part if inner else f"{part}.py"))
            compiled._cache = _ForgivingCache(function)
    finally:
        config.CACHE_DIR = previous
    return compiled


def kernel(function: Function) -> Function:
    """Compile a function. It may call only kernels of its own folder and of this file."""
    return _compile(function)


def borrowing_kernel(function: Function) -> Function:
    """A kernel that neither allocates nor returns an array, and so counts no references.

    Numba counts each array of a named tuple, which can cost more than a small kernel's work.
    """
    return _compile(function, _nrt=False)


@borrowing_kernel
def below(rng: np.random.Generator, bound: int) -> int:
    """A uniform integer in [0, bound), ten times faster than `rng.integers`."""
    return int(rng.random() * bound)


@intrinsic
def _popcount_instruction(_context: Any, _word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _c, builder, _s, words: builder.ctpop(words[0])


def _popcount_plain(word: np.uint64) -> int:
    return int(word).bit_count()


popcount: Any = (
    _popcount_plain if numba.config.DISABLE_JIT else _popcount_instruction  # type: ignore[attr-defined]
)


def pack_rows(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Turn the last axis into a bit set: row r is bit r % 64 of word r // 64."""
    rows = flags.shape[-1]
    packed = np.zeros((*flags.shape[:-1], -(-rows // 64) * 8), np.uint8)
    packed[..., : -(-rows // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)

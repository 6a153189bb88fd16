"""The decorator that compiles a kernel, and the primitives that all learners share."""

import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from treevo.files import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _cache_folder(part: str) -> str | None:
    """Numba misses an edit to a callee in another file, so each state of the code has a folder."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(home, "treevo"))
    folder = root / f"{Path(part).stem}-{source_digest('compiled.py', part)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


def _compile(function: Function, **options: Any) -> Function:
    _, part, *inner = function.__module__.split(".")
    folder = _cache_folder(part if inner else f"{part}.py")
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder  # type: ignore[attr-defined]
    try:
        return numba.njit(cache=bool(folder), nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = previous  # type: ignore[attr-defined]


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

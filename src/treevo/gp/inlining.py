"""Kernels that become part of their callers."""

from treevo.compiled import Function, borrowing_kernel


def inlined_kernel(function: Function) -> Function:
    """A call passes seven words for each array of a named tuple, which can outlast a small step."""
    compiled = borrowing_kernel(function)
    getattr(compiled, "targetoptions", {})["forceinline"] = True  # absent with NUMBA_DISABLE_JIT
    return compiled

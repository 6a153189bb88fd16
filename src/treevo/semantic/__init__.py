"""Geometric semantic GP for classification trees (Mambrini, Manzoni and Moraglio, 2013)."""

from treevo.semantic.tree_operators import fbm, ifbm, msbm, sgmp, sgxp

__all__ = ["fbm", "ifbm", "msbm", "sgmp", "sgxp"]

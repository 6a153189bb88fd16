"""Geometric semantic GP for classification trees (Mambrini, Manzoni and Moraglio, 2013)."""

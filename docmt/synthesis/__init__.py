"""Parallel documents from monolingual ones, in three steps: `selection`, `translation` and `filtering`."""

"""The released name of `docmt.checkpoints.bert.fetch_bert`."""

from docmt.checkpoints.bert import MARKER, fetch_bert

__all__ = ["MARKER", "fetch_bert"]

"""Objectives, the one training loop, transfer and checkpoints."""

"""Metrics, significance and contrastive suites."""

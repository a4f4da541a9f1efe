"""Contrastive test suites."""

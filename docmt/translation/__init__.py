"""Translating text and files."""

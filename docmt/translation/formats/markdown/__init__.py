"""Markdown, as CommonMark defines it and as sites extend it."""

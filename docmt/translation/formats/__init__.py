"""Subtitles, Markdown and wrapped prose in, the same kind of file out. Nothing here knows of models."""

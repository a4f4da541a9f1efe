"""File formats. Each reads a file into sections of paragraphs, and writes it again with their translations."""

from typing import Literal

# `text` is plain text that may be wrapped, and `lines` plain text that is not.
FileFormat = Literal[
    "text", "lines", "wrapped", "jsonl", "markdown", "mdx", "srt", "vtt", "html", "docx", "po", "xliff"
]

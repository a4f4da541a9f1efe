"""The error that users see as a message, without a traceback."""

import difflib
from collections.abc import Iterable

WARNING, ERROR = "docmt: warning: ", "docmt: error: "  # how such a line starts, on a terminal or in a log


class DocmtError(Exception):
    """A problem with the user's input or settings. The message names the place and the cause."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest choice, or all of them."""
    known = sorted(choices)
    close = difflib.get_close_matches(word, known, n=1)
    if close:
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(known)}." if known else "None is defined."

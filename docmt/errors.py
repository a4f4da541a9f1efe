"""The error that users see as a message, without a traceback."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

WARNING, ERROR = "docmt: warning: ", "docmt: error: "  # how such a line starts, on a terminal or in a log


class DocmtError(Exception):
    """A problem with the user's input or settings. The message names the place and the cause."""


def print_error(error: DocmtError | OSError) -> None:
    cause = str(error)
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    print(f"{ERROR}{cause}", file=sys.stderr)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Exit with a one-line message. Inside Snakemake, an exception would be buried under a traceback."""
    try:
        yield
    except (DocmtError, OSError) as error:
        print_error(error)
        sys.exit(1)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest choice, or all of them."""
    known = sorted(choices)
    close = difflib.get_close_matches(word, known, n=1)
    if close:
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(known)}." if known else "None is defined."

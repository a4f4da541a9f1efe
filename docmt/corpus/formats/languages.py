"""The languages that a file names, set against the task's."""

import re
from functools import lru_cache

import langcodes

from docmt.corpus.formats.base import InputFile


@lru_cache(maxsize=1024)
def language_code(label: str | None) -> str | None:
    """`en-GB`, `eng_Latn` and `English (US)` all give `en`."""
    label = re.split(r"[@.(]", label or "")[0].strip()  # as in sr@latin and de_DE.UTF-8
    try:
        if label.isascii() and langcodes.tag_is_valid(label):
            language = langcodes.Language.get(label)
        elif label.isalpha() and len(label) < 30:
            language = langcodes.find(label)
        else:
            return None
    except LookupError:
        return None
    code = language.prefer_macrolanguage().language
    return "no" if code == "nb" else code


def same_language(label: str | None, wanted: str | None) -> bool:
    return bool(label and wanted) and (language_code(label) or label) == (language_code(wanted) or wanted)


def fits(label: str | None, wanted: str | None) -> bool:
    """Whether text with this label may be in the wanted language."""
    return not language_code(label) or not wanted or same_language(label, wanted)


def direction(text: InputFile, source: str | None, target: str | None) -> int:
    """1 if a pair runs as the task does, -1 if it runs backwards, and 0 if it is in other languages."""
    if fits(source, text.language) and fits(target, text.target_language):
        return 1
    return -1 if fits(target, text.language) and fits(source, text.target_language) else 0


def other_languages(text: InputFile, found: str) -> str:
    wanted = " to ".join(filter(None, (text.language, text.target_language)))
    return f"its languages are {found}, but {wanted} is wanted."

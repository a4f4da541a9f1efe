"""Comparing the languages that a file names with those that the task wants."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import langcodes

from docmt.corpus.formats.base import InputFile
from docmt.errors import DocmtError
from docmt.text.languages import closest, distance, parse_code

SCRIPT_WORDS = {"simplified": "Hans", "traditional": "Hant", "latin": "Latn", "cyrillic": "Cyrl"}


class OtherLanguagesError(DocmtError):
    """A file holds no pair in the wanted languages."""


def _qualified(language: langcodes.Language, qualifier: str) -> langcodes.Language:
    """Add the script or region that stands after a language's name, as in `Portuguese (Brazil)` or `sr@latin`."""
    if script := next((SCRIPT_WORDS[word] for word in qualifier.lower().split() if word in SCRIPT_WORDS), None):
        return language.update_dict({"script": script})
    if len(qualifier) == 2 and (found := parse_code(f"und-{qualifier}")):
        return language.update(found)
    with suppress(LookupError):
        return language.update(langcodes.find_name("territory", qualifier))
    return language


@lru_cache(maxsize=1024)
def variety_code(label: str | None) -> str | None:
    """The standard code for a label: `pt_br` and `Portuguese (Brazil)` both give `pt-BR`."""
    name, _, qualifier = re.sub(r"\.[\w-]*|\)", "", label or "").replace("@", "(").partition("(")
    name, qualifier = name.strip(), qualifier.strip()
    language = parse_code(name)
    if language is None and name.isalpha() and len(name) < 30:
        with suppress(LookupError):
            language = langcodes.find(name)
    if language is None or not language.language:
        return None
    return str((_qualified(language, qualifier) if qualifier else language).prefer_macrolanguage())


def language_code(label: str | None) -> str | None:
    """The bare language of a label: `en-GB`, `eng_Latn` and `English (US)` all give `en`."""
    code = (variety_code(label) or "").partition("-")[0]
    return "no" if code == "nb" else code or None


def same_language(label: str | None, wanted: str | None) -> bool:
    """Whether a label names the wanted language, in any region but in no other script."""
    code, wanted_code = variety_code(label), variety_code(wanted)
    if not code or not wanted_code:
        return bool(label) and label == wanted
    return distance(wanted_code, code) is not None


def closest_labels(labels: Sequence[str | None], wanted: str | None) -> list[int]:
    """The places of the labels that are nearest to the wanted variety.

    A bare `pt` prefers a bare label, and is otherwise as near to `pt-BR` as to `pt-PT`.
    """
    codes = {place: variety_code(label) or "" for place, label in enumerate(labels) if same_language(label, wanted)}
    wanted_code = variety_code(wanted) or ""
    candidates = [code for code in codes.values() if "-" in wanted_code or "-" not in code]
    best = closest(wanted_code, candidates)
    return [place for place, code in codes.items() if code in best or not best]


def fits(label: str | None, wanted: str | None) -> bool:
    """Whether text with this label may be in the wanted language."""
    return not language_code(label) or not wanted or same_language(label, wanted)


@lru_cache(maxsize=1024)
def _is_variety(label: str | None, wanted: str | None) -> bool:
    offer, want = parse_code(variety_code(label) or ""), parse_code(variety_code(wanted) or "")
    if offer is None or want is None or not (want.script or want.territory):
        return True
    if offer.territory and want.territory:
        return offer.territory == want.territory
    return bool(offer.script or (offer.territory and want.script))


def fits_target(file: InputFile, label: str | None) -> bool:
    """Like `fits`, but a wanted `pt-BR` takes neither `pt` nor `pt-PT` unless the file has `any_variety`."""
    return fits(label, file.target_language) and (file.any_variety or _is_variety(label, file.target_language))


def direction(file: InputFile, source: str | None, target: str | None) -> int:
    """1 if a pair runs as the task does, -1 if it runs backwards, and 0 if it is in other languages."""
    if fits(source, file.language) and fits_target(file, target):
        return 1
    return -1 if fits(target, file.language) and fits_target(file, source) else 0


def other_languages(file: InputFile, found: str, line: int) -> OtherLanguagesError:
    wanted = " to ".join(filter(None, (file.language, file.target_language)))
    return OtherLanguagesError(str(file.error(line, f"its languages are {found}, but {wanted} is wanted.")))

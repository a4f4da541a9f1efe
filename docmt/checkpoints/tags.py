"""The tags by which a multilingual translator is told its languages. This module imports no torch."""

import re
from collections.abc import Iterable

from docmt.errors import DocmtError
from docmt.text.languages import TAG_MARK, closest, normalise_language, without_tag
from docmt.text.published import Vocabulary

# As Marian, M2M100, NLLB and mBART write them.
_TAG = re.compile(r">>(.+)<<|__(\w+)__|([a-z]{3}_[A-Z][a-z]{3})|([a-z]{2}_[A-Z]{2})")


def tag_codes(pieces: Iterable[str]) -> dict[str, str]:
    """Those of the pieces that are tags, by their language codes: {"deu": ">>deu<<"}."""
    return {match[match.lastindex or 0]: match[0] for match in map(_TAG.fullmatch, pieces) if match}


def choose_code(wanted: str, codes: Iterable[str], side: str) -> str | None:
    """The model's code for the wanted language, or None if it lacks the language.

    A model with the bare code `zh` may read any script, but it writes the usual one.
    """
    codes, (language, _, named) = sorted(codes), wanted.partition(TAG_MARK)
    if named:
        return code if (code := next(iter(tag_codes([named])), named)) in codes else None
    if found := closest(language, codes, usual_script=side == "target"):
        return found[0]
    if others := closest(bare := normalise_language(language), codes):
        raise DocmtError(
            f"has {bare} as {others[0]}, which is not the script of {language}. "
            f"To use that all the same, give the language as {bare}{TAG_MARK}{others[0]}."
        )
    return None


def choose_tag(wanted: str, tags: Iterable[str], side: str) -> str:
    codes = tag_codes(tags)
    if code := choose_code(wanted, codes, side):
        return codes[code]
    raise DocmtError(
        f"has no language {wanted!r}. It has {', '.join(sorted(codes))}. "
        f"To name one of these, give the language as {without_tag(wanted)}{TAG_MARK}TAG."
    )


def stored_tags(source: Vocabulary, target: Vocabulary) -> dict[str, str]:
    """The tag that an imported model has for each side, wherever its family puts it. One tag alone is the target's."""
    pieces = [side.pieces[row] for side in (source, target) for row in (*side.before, *side.after, side.start)]
    tags = [piece for piece in pieces if _TAG.fullmatch(piece)]
    return dict(zip(("target", "source"), reversed(tags), strict=False))


def check_stored_tag(source: Vocabulary, target: Vocabulary, side: str, wanted: str) -> None:
    """Refuse a variety for which the model has another tag than the one that it was imported with."""
    stored = stored_tags(source, target).get(side)
    tags = (source.pieces[row] for row in source.reserved)
    if stored and wanted != normalise_language(wanted) and (chosen := choose_tag(wanted, tags, side)) != stored:
        raise DocmtError(f"its {side} language is {stored}, not {chosen}.")

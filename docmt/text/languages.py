"""Language codes. Moses accepts any string, and silently uses the wrong rules for `DE` or `ger`."""

from typing import Annotated

import langcodes
from pydantic import AfterValidator

from docmt.errors import DocmtError


def _standard_code(code: str) -> str:
    if code.isascii() and langcodes.tag_is_valid(code):
        language = langcodes.Language.get(code).prefer_macrolanguage().language
        if language and len(language) <= 3:
            return language
    raise ValueError(f"unknown language {code!r}. Use its ISO 639 code, such as en, de, cs, ja or zh.")


Language = Annotated[str, AfterValidator(_standard_code)]


def normalise_language(code: str) -> str:
    """`DE`, `ger` and `de-AT` all give `de`."""
    try:
        return _standard_code(code)
    except ValueError as error:
        raise DocmtError(str(error)) from None

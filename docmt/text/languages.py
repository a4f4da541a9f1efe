"""Language codes, and choosing among the varieties that a model or a file offers.

Most of docmt needs only the bare language (`zh`). A variety adds a script or a region (`zh-TW`, `sr-Latn`), and
`CODE=TAG` also names a published translator's own tag for it (`pt=pob`).
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated

import langcodes
from pydantic import AfterValidator

from docmt.errors import DocmtError

TAG_MARK = "="

# Codes of OPUS and M2M100 that are not in the standard.
_ALIASES = {"pob": "pt-BR", "jap": "ja", "ns": "nso"}
_SERBO_CROATIAN = ("sh", "hbs")  # langcodes reads these as Serbian
_SERBO_CROATIAN_MEMBERS = ("sr", "hr", "bs", "cnr")
_SAME_SCRIPT = {"Hang": "Kore"}  # NLLB's name for ordinary Korean


def _bare_code(code: str) -> str:
    # Moses accepts any string, and silently uses the wrong rules for `DE` or `ger`.
    language, mark, tag = code.partition(TAG_MARK)
    if language.isascii() and langcodes.tag_is_valid(language) and (tag or not mark):
        bare = langcodes.Language.get(language).prefer_macrolanguage().language
        if bare and len(bare) <= 3:
            return bare
    raise ValueError(f"unknown language {code!r}. Use its ISO 639 code, such as en, de, cs, ja or zh.")


def _full_code(code: str) -> str:
    bare = _bare_code(code)
    return bare if TAG_MARK not in code and str(langcodes.Language.get(code)) == bare else code


Language = Annotated[str, AfterValidator(_bare_code)]  # `DE`, `ger` and `de-AT` all become `de`
Variety = Annotated[str, AfterValidator(_full_code)]  # `DE` and `ger` become `de`; `de-AT` stays


def normalise_language(code: str) -> str:
    """The bare language: `DE`, `ger` and `de-AT` all give `de`."""
    try:
        return _bare_code(code)
    except ValueError as error:
        raise DocmtError(str(error)) from None


def without_tag(code: str) -> str:
    return code.partition(TAG_MARK)[0]


@lru_cache(maxsize=4096)
def parse_code(code: str) -> langcodes.Language | None:
    code = _ALIASES.get(code, code)
    return langcodes.Language.get(code) if code.isascii() and langcodes.tag_is_valid(code) else None


def _script(language: langcodes.Language) -> str | None:
    script = language.maximize().script
    return _SAME_SCRIPT.get(script or "", script)


def _is_specific(language: langcodes.Language) -> bool:
    return bool(language.script or language.territory)


def _is_serbo_croatian(code: str) -> bool:
    return code.lower().replace("_", "-").partition("-")[0] in _SERBO_CROATIAN


@lru_cache(maxsize=4096)
def distance(wanted: str, offered: str, usual_script: bool = False) -> tuple[int, ...] | None:
    """How far an offered code is from the wanted one, as a sort key. None means another language or script.

    A bare code such as `zh` may be in any script, or with `usual_script` only in the language's usual one.
    """
    want, offer = parse_code(wanted), parse_code(offered)
    if want is None or offer is None:
        return None
    languages = {want.prefer_macrolanguage().language, offer.prefer_macrolanguage().language}
    is_cover = _is_serbo_croatian(offered) and want.language in _SERBO_CROATIAN_MEMBERS
    if len(languages) > 1 and languages != {"no", "nb"} and not is_cover:
        return None
    other_script = _script(want) != _script(offer)
    states_script = _is_specific(offer) and offered.lower() not in _SERBO_CROATIAN
    if other_script and _is_specific(want) and (states_script or usual_script):
        return None
    return (
        offered != wanted,
        other_script,
        is_cover and not _is_serbo_croatian(wanted),
        offer.territory != want.territory,
        langcodes.tag_distance(want.prefer_macrolanguage(), offer.prefer_macrolanguage()),
        offer.territory is not None,
        offer.script is None,  # Marian's bare `cmn` mixes both scripts, and `cmn_Hans` does not
        offer.language != want.language,
    )


def closest(wanted: str, offered: Iterable[str], usual_script: bool = False) -> list[str]:
    """The offered codes that are nearest to the wanted one. There are several only in a tie."""
    found = {code: key for code in offered if (key := distance(wanted, code, usual_script)) is not None}
    return [code for code, key in found.items() if key == min(found.values())]

"""Splitting running text into sentences, by the rules and abbreviation lists of Moses."""

import re
from functools import cache

_CLOSERS = "\"'”’»«“)\\]」』）》"
_OPENERS = "\"'`“‘„‚«»([¿¡"
# Full-width stops need no space after them, and neither do ? and ! after a Chinese character.
_STOP = re.compile(
    rf"(?P<wide>(?:[。！？]|(?<=[\u3400-\u9fff])[!?])[。！？!?]*[”’」』）》)]*)"
    rf"|(?<![.!?…।؟])(?P<stop>[.!?…।؟]++)(?P<closers>[{_CLOSERS}]*+(?:\s»(?=\s))?)"
    rf"(?=\s+[{_OPENERS}]*\s?(?P<next>\w))"
)
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]")
_LAST_WORD = re.compile(r"[\w.-]*$")


@cache
def _abbreviations(language: str) -> tuple[set[str], set[str]]:
    """Those that never end a sentence, and those that do not before a number (No. 5)."""
    from sacremoses.corpus import NonbreakingPrefixes

    prefixes = NonbreakingPrefixes()
    listed = list(prefixes.words(language if language in prefixes.available_langs else "en"))
    numeric = {entry.split()[0] for entry in listed if "#NUMERIC_ONLY#" in entry}
    return {entry for entry in listed if "#" not in entry}, numeric


def _ends_sentence(text: str, match: re.Match[str], language: str) -> bool:
    if match["wide"]:
        return True
    if match["next"].islower():
        return False
    if match["stop"] != "." or match["closers"]:
        return True
    word = _LAST_WORD.findall(text[max(0, match.start() - 20) : match.start()])[0]
    always, before_number = _abbreviations(language)
    if word in always or _INITIALS.fullmatch(word):
        return False
    return not (word in before_number and match["next"].isdigit())


def split_sentences(text: str, language: str | None) -> list[str]:
    """The sentences of a paragraph. Only the white space between them is lost."""
    code = (language or "en").lower().replace("_", "-").partition("-")[0]
    ends = [match.end() for match in _STOP.finditer(text) if _ends_sentence(text, match, code)]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]

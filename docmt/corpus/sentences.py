"""Splitting running text into sentences, by the rules and abbreviation lists of Moses, and joining them again."""

import re
from functools import cache

_CLOSERS = "\"'”’»«“)\\]」』）》"
_OPENERS = "\"'`“‘„‚«»([¿¡"
_STOPS = ".!?…।؟۔։።"  # with those of Hindi, Arabic, Urdu, Armenian and Amharic
_THAI_LAO = "\u0e01-\u0e4e\u0e81-\u0ece"
# Full-width, Khmer and Burmese stops need no space after them, and neither do ? and ! after Han, kana or Khmer.
# ។ល។ is "etc.". Thai and Lao have no stop, only a space.
_STOP = re.compile(
    rf"(?P<wide>(?:[。｡！？៕။]|(?<!។ល)។(?!ល។)|(?<=[\u3041-\u3096])．"
    rf"|(?<=[\u1780-\u17d3\u3041-\u30ff\u3400-\u9fff])[!?])[。！？!?]*[”’」｣』）》)]*)"
    rf"|(?P<space>(?<=[{_THAI_LAO}])\s+(?=[{_THAI_LAO}]))"
    rf"|(?<![{_STOPS}])(?P<stop>[{_STOPS}]++)(?P<closers>[{_CLOSERS}]*+(?:\s»(?=\s))?)"
    rf"(?=\s+[{_OPENERS}]*\s?(?P<next>\w))"
)
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]")
# Moses lists only the abbreviations that stand before a capital. These usually stand before a small letter.
_INNER_ABBREVIATIONS = {
    *("al", "approx", "ave", "avg", "ca", "cf", "co", "corp", "dept", "eg", "esp", "est", "etc", "excl", "fig", "ft"),
    *("govt", "hr", "hrs", "ie", "inc", "incl", "jr", "lb", "lbs", "ltd", "max", "min", "misc", "mln", "oz", "pp"),
    *("resp", "sec", "sq", "sr", "viz", "vol", "vs", "bzw", "evtl", "ggf", "inkl", "sog", "usw", "zzgl", "env"),
}
_LAST_WORD = re.compile(r"[\w.-]*$")
_QUOTED = re.compile(
    r"(?<=[」｣』）)])(?:と|って|[のをがはに])|(?<=[!?！？])(?:って|と[言思聞い])"
)  # 「はい。」と言った
_THAI_ABBREVIATION = re.compile(r"(?:^|[\s.])[\u0e01-\u0e4e]{1,4}$|[\u0e01-\u0e2e]\.[\u0e01-\u0e2e]$")
# A space also parts names and items, which are short, and clauses, which open with a linking word.
_SHORTEST_CLAUSE = 12
_LINKING = re.compile("[ๆໆฯ]|และ|หรือ|แต่|ซึ่ง|ที่|เพราะ|เพื่อ|โดย|ว่า|จึง|ก็|เช่น|ได้แก่|ແລະ|ຫຼື|ແຕ່|ເຊິ່ງ|ທີ່|ເພາະ|ເພື່ອ|ໂດຍ|ວ່າ|ຈຶ່ງ")


@cache
def _abbreviations(language: str) -> tuple[set[str], set[str]]:
    """Those that never end a sentence, and those that do not before a number (No. 5)."""
    from sacremoses.corpus import NonbreakingPrefixes

    prefixes = NonbreakingPrefixes()
    listed = list(prefixes.words(language if language in prefixes.available_langs else "en"))
    numeric = {entry.split()[0] for entry in listed if "#NUMERIC_ONLY#" in entry}
    return {entry for entry in listed if "#" not in entry}, numeric | {"Sept"}


def _space_ends_sentence(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - _SHORTEST_CLAUSE) : start], text[end : end + _SHORTEST_CLAUSE]
    long_enough = len("".join((before + after).split())) == 2 * _SHORTEST_CLAUSE
    return long_enough and not before.endswith(("ว่า", "ວ່າ", "เช่น", "ได้แก่", "คือ")) and not _LINKING.match(after)


def _ends_before_small_letter(word: str, match: re.Match[str]) -> bool:
    """Not so after a quotation, an ellipsis, an ordinal, a common abbreviation or a name such as Yahoo!"""
    if match["closers"] or match["stop"] not in ".?!" or not word[-2:].isalpha():
        return False
    return word.lower() not in _INNER_ABBREVIATIONS and not (match["stop"] == "!" and word.istitle())


def _ends_sentence(text: str, match: re.Match[str], language: str, informal: bool) -> bool:
    if match["wide"]:
        return not _QUOTED.match(text, match.end())
    if match["space"]:
        return _space_ends_sentence(text, *match.span())
    before = text[max(0, match.start() - 20) : match.start()]
    word = _LAST_WORD.findall(before)[0]
    is_chat = text[:1].islower()  # there, every sentence may open with a small letter
    if match["next"].islower() and not is_chat and not (informal and _ends_before_small_letter(word, match)):
        return False
    if match["stop"] != "." or match["closers"]:
        return True
    always, before_number = _abbreviations(language)
    if (
        word in always
        or (word.isupper() and word.capitalize() in always)
        or _INITIALS.fullmatch(word)
        or _THAI_ABBREVIATION.search(before)
    ):
        return False
    return not (word in before_number and match["next"].isdigit())


def _code(language: str | None) -> str:
    return (language or "en").lower().replace("_", "-").partition("-")[0]


def sentence_separator(language: str | None) -> str:
    """Thai, Lao and Khmer have no spaces between words, but they do between sentences."""
    return "" if _code(language) in ("zh", "ja", "yue") else " "


def split_sentences(text: str, language: str | None, informal: bool = False) -> list[str]:
    """The sentences of a paragraph. Only the white space between them is lost.

    With `informal`, any sentence may open with a small letter, as in a hasty mail.
    """
    code = _code(language)
    ends = [match.end() for match in _STOP.finditer(text) if _ends_sentence(text, match, code, informal)]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]

"""Whether the numbers of a source have the same values in its translation, however each language writes them."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

import regex
from text_to_num import alpha2digit

NUMBER = regex.compile(r"\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3})++(?:[.,]\d+)?(?!\d)|\d+(?:[.,'’]\d+)*")
SPELT_LANGUAGES = {"da", "de", "en", "es", "fr", "it", "nl", "pt"}

_GROUPED = regex.compile(r"[1-9]\d{0,2}(?P<sign>\D)(?:\d{2,3}(?P=sign))*\d{3}(?:(?!(?P=sign))[.,](?P<decimals>\d+))?")
_DECIMAL = regex.compile(r"\d+(?:[.,]\d+)?")
# A word after which the same value has other digits: 1.5 million is 150万.
_MAGNITUDE = regex.compile(
    r"(?i)[ \u00a0-]?(?:(?:10{2,}|[kmb]|bn|mn|md|mio|mrd)\b|mil|bil|tril|thous|тыс|млн|млрд|мил"
    r"|多?[十百千万萬亿億兆만억조])"
)
# A month in digits, which a translation may give by its name
_MONTH = regex.compile(r"(?<!\d)(?:0?[1-9]|1[0-2])(?= ?[月월])|(?<=\b\d\d?[./]|\b\d{4}-)\d\d?(?=[./]\d{4}\b|-\d\d\b)")
_LARGEST_IDIOM = 12  # up to here, a number that is spelt out is often an article, a pronoun or an idiom
_LARGEST_UNREAD = 3  # text2num leaves such small numbers in words


@dataclass(frozen=True)
class _Number:
    text: str
    values: frozenset[Decimal]  # 1,250 has two, and a date such as 3.4.2020 has none
    is_scaled: bool
    is_spelt: bool

    @property
    def digits(self) -> set[tuple[int, ...]]:
        return {value.normalize().as_tuple().digits for value in self.values}

    @property
    def groups(self) -> list[Decimal]:
        return list(map(Decimal, regex.findall(r"\d+", self.text)))

    def equals(self, other: "_Number") -> bool:
        if self.text == other.text or self.values & other.values:
            return True
        return (self.is_scaled or other.is_scaled) and bool(self.digits & other.digits)


def _values(text: str) -> frozenset[Decimal]:
    readings = [text.replace(",", ".")] if _DECIMAL.fullmatch(text) else []
    if grouped := _GROUPED.fullmatch(text):
        digits = regex.sub(r"\D", "", text)
        readings.append(f"{digits}e-{len(grouped['decimals'] or '')}")
    return frozenset(map(Decimal, readings))


def in_digits(text: str, language: str) -> str:
    """With the numbers that are spelt out as digits, in the languages that text2num reads."""
    return alpha2digit(text, language) if language in SPELT_LANGUAGES else text


def _numbers(text: str, language: str) -> list[_Number]:
    written, converted, numbers = Counter(NUMBER.findall(text)), in_digits(text, language), []
    for match in NUMBER.finditer(converted):
        written[match[0]] -= 1
        is_spelt = written[match[0]] < 0
        is_scaled = bool(_MAGNITUDE.match(converted, match.end())) or (is_spelt and match[0].endswith("000"))
        if not (is_spelt and regex.fullmatch("10{2,}", match[0])):  # the "million" of 5 million, or "pour cent"
            numbers.append(_Number(match[0], _values(match[0]), is_scaled, is_spelt))
    return numbers


def _unmatched(numbers: list[_Number], others: list[_Number]) -> list[_Number]:
    """Times and dates are punctuated in many ways, so their parts are compared one by one."""
    parts = {part for other in others for part in other.groups}
    parts |= {(part + 12) % 24 for part in parts if part < 24}  # 5 pm is 17:00

    def is_found(number: _Number) -> bool:
        is_amount = _GROUPED.fullmatch(number.text) and " " not in number.text
        return any(map(number.equals, others)) or (not is_amount and all(p in parts or not p for p in number.groups))

    return [number for number in numbers if not is_found(number)]


def changed_numbers(source: str, translation: str, source_language: str, target_language: str) -> list[str]:
    """The source's numbers, in digits, that the translation seems to have changed or lost."""
    if not (wanted := _numbers(_MONTH.sub(" ", source), source_language)):
        return []
    found = _numbers(translation, target_language)
    is_replaced = bool(_unmatched(_numbers(_MONTH.sub(" ", translation), target_language), wanted))
    changed = []
    for number in _unmatched(wanted, found):
        if number.is_spelt:
            is_wrong = is_replaced and max(number.groups) > _LARGEST_IDIOM
        elif target_language in SPELT_LANGUAGES:
            is_wrong = is_replaced or max(number.groups) > _LARGEST_UNREAD
        else:  # the translation may spell a round or small number in words that we cannot read
            is_wrong = is_replaced or max(map(len, number.digits), default=0) >= 3
        changed += [number.text] * is_wrong
    return changed

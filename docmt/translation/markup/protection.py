"""Finding what a system must not change or cannot read, and making inline codes of it."""

from collections.abc import Callable

import regex

from docmt.translation.markup.inline import UNSPACED, Inlines, Kind, outline, pair_tags, protect, protect_spans
from docmt.translation.markup.placing import word_spans

# A letter or digit of a script with spaces. In the others, a code stands right beside the prose.
_W = rf"[\w--{UNSPACED.pattern}]"
_START, _END = rf"(?<![{_W}/.+-])", rf"(?!{_W})"
_URL_PART = rf"[{_W}!-~--[()<>\"]]"
_ENDINGS = (
    "com|org|net|edu|gov|io|eu|de|fr|uk|txt|md|pdf|html?|xml|json|ya?ml|toml|ini|cfg|conf|csv|log|py|js|css|sh|exe|zip"
    "|gz|png|jpe?g|svg|docx?|xlsx?"
)
_FOLDERS = "api|app|assets|bin|build|config|dist|docs?|home|img|lib|opt|share|src|static|tests?|tmp|usr|var|v\\d+|en"
_ADDRESSES = [
    rf"(?<![a-z])(?:[a-z]++://|www\.)(?:{_URL_PART}|\({_URL_PART}*+\))*(?:[{_W}/=#]|\({_URL_PART}*+\))",
    rf"{_START}[{_W}.+-]++@[{_W}-]++(?:\.[{_W}-]+)+(?::[{_W}/.-]*{_W})?",
    rf"{_START}(?:[a-z\d-]++\.)++[a-z]{{2,}}/(?:{_URL_PART}*[{_W}/=#])?",  # any site, if a path follows
    # A file or a site, by its ending
    rf"{_START}[{_W}~.][{_W}/.-]*\.(?:{_ENDINGS}){_END}(?:/(?:{_URL_PART}*[{_W}/=#])?)?",
]
_PATHS = [
    rf"(?<![{_W}/<\p{{Pe}}\ufffc])(?:~|\.\.?)?/[\p{{Latin}}_.][{_W}/.@+-]*[{_W}/]",
    rf"{_START}(?:[A-Za-z]:|\\)\\(?:[{_W}.$-]++(?: [{_W}().$-]++){{0,2}}\\)*(?:[{_W}.$-]*{_W})?",
    rf"{_START}(?:[{_W}.-]++/)++[{_W}.-]*\.[a-z][a-z\d]{{0,4}}{_END}",
    # Of three words with slashes, one must be a usual folder, or he/she/they would be a path.
    rf"{_START}(?=(?:[{_W}.-]++/)*(?:{_FOLDERS})(?![{_W}-]))(?:[{_W}.-]++/){{2,}}+(?:[{_W}.-]*{_W})?",
]
_FIELDS = [
    r"\$?\{\{[^{}]*+\}\}\}?|\{%[^\n]{0,200}?%\}|[$%#]?\{ ?[^{}\s]*+(?: [^{}\s]++)? ?\}",
    r"\$[A-Za-z_][A-Za-z_\d]++|%[A-Z_][A-Z_\d]++%",
    # printf. After a digit or before a word, % means per cent.
    r"(?<!\d)%(?:\(\w+\)|\d+\$)?[-+#0]?\d*(?:\.\d+)?(?:hh?|ll?|z)?(?:[sd@]|[cefgiorux](?![a-z]))|(?<!\d)%\d(?![\d.,]?\d)",
]
_IDENTIFIERS = [
    # Words joined by signs that vocabularies lack, as in x|y and \n, or enclosed in them
    rf"(?<![{_W}/.])[{_W}/.]++(?:[\\^~|]++[{_W}/.]*[{_W}/])+|\\+{_W}+|<[{_W}.:-]+>|`[^`\s]+`",
    rf"(?<!{_W})(?={_W}*_{_W}){_W}++(?:\.{_W}+)*",
    # Numbers and formulas such as 10³, 1½ and CO₂. Tokenizers flatten these digits, and so make 103 of the first.
    rf"(?<![{_W}])(?:\d[\d.,]*+|\p{{Latin}}{{0,3}})(?:[⁺⁻]?\p{{No}}++[A-Z]*+)++",
]
ADDRESS = regex.compile("|".join(_ADDRESSES), regex.V1)
# One pass after another, so that the loose patterns of the last cannot swallow the start of an address or a field.
_PLACEHOLDERS = [regex.compile("|".join(group), regex.V1) for group in (_ADDRESSES + _PATHS + _FIELDS, _IDENTIFIERS)]
_EMOJI = regex.compile(r"(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}♩-♬])(?![©®™‼⁉])\X)+")
_TAG = regex.compile(r"</?[a-zA-Z][a-zA-Z\d-]*(?:\s+[\w-]+=[^<>\n]*)?\s*/?>")
_FOOTNOTE_MARK = regex.compile(r"[¹²³⁰⁴-⁹]+")
_TABS = regex.compile(r"(?<=\S) *\t[ \t]*(?=\S)")  # inside a line, they part columns
_TERMINAL_COLOURS = regex.compile(r"(?:\x1b\[[\d;]*m)+")


def _protect_tags(inlines: Inlines) -> Inlines:
    """Tags that stand in the text itself. A pair such as <b> is a style, and a lone one such as <name> a word."""
    if not _TAG.search(outline(inlines)):
        return inlines
    paired = pair_tags(protect(inlines, _TAG, Kind.STANDALONE))
    return [one._replace(kind=Kind.PLACEHOLDER) if _TAG.fullmatch(one.text) else one for one in paired]


def protect_codes(inlines: Inlines) -> Inlines:
    """Addresses, paths, fields and identifiers become placeholders, and emoji standalone codes."""
    inlines = protect(_protect_tags(inlines), _TERMINAL_COLOURS, Kind.STANDALONE)
    for pattern in _PLACEHOLDERS:
        inlines = protect(inlines, pattern, Kind.PLACEHOLDER)
    inlines = protect(protect(inlines, _EMOJI, Kind.STANDALONE), _FOOTNOTE_MARK, Kind.STANDALONE)
    return protect(inlines, _TABS, Kind.BOUNDARY)


def protect_unreadable(inlines: Inlines, lacks: Callable[[str], bool]) -> Inlines:
    """A word or symbol with a character that the system lacks becomes a placeholder, and any other sign standalone."""
    lacked = set(filter(lacks, {inline.text for inline in inlines if inline.kind is Kind.TEXT}))
    if not lacked:
        return inlines
    addresses = [match.span() for match in ADDRESS.finditer(outline(inlines)) if lacked & set(match[0])]
    inlines = protect_spans(inlines, addresses, Kind.PLACEHOLDER)
    text = outline(inlines)
    # Word pieces may have a word and lack its letters, so the word is asked about too.
    words = [
        (start, end) for start, end in word_spans(text) if lacked & set(text[start:end]) and lacks(text[start:end])
    ]
    inlines = protect_spans(inlines, ((a, b) for a, b in words if any(map(str.isalnum, text[a:b]))), Kind.PLACEHOLDER)
    if not (signs := regex.escape("".join(sorted(sign for sign in lacked if not sign.isalnum())))):
        return inlines
    # A symbol such as ≤ or ₹ has a part in the sentence, with its number. On a word's edge it is only punctuation.
    symbols = rf"(?<![{_W}])(?:\d[\d.,]*+)?(?:(?=[\p{{Sm}}\p{{Sc}}])[{signs}])++(?:\d(?:[\d.,]*\d)?)?{_END}"
    inlines = protect(inlines, regex.compile(symbols, regex.V1), Kind.PLACEHOLDER)
    return protect(inlines, regex.compile(rf"(?:(?=[{signs}])\X)+"), Kind.STANDALONE)

"""The form of address. docmt can tell the formal from the informal one, and change it, in German."""

import regex

from docmt.errors import DocmtError
from docmt.translation.settings import Formality
from docmt.translation.terminology import german

PRONOUNS: dict[Formality, str] = {"formal": "Sie", "informal": "du"}

_FORMAL = r"\b(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\b"
_INFORMAL = regex.compile(r"(?i)\b(?:du|dich|dir|dein(?:e[mnrs]?)?|euch|euer|eure[mnrs]?)\b")
# At the start of a sentence, Sie may as well be "she" or "they". Only an English source tells.
_OPENING = regex.compile(rf"(?<=^\W*|[.!?:] \W*|[„\"]){_FORMAL}")
_THIRD_PERSON = regex.compile(r"(?i)^\W*(?:she|they|her|their|its?)\b")


def check_language(language: str) -> None:
    if language != "de":
        raise DocmtError(f"docmt can hold the form of address only in German, and this model writes {language}.")


def _opens_with_you(source: str, language: str) -> bool:
    return language == "en" and bool(regex.search(r"(?i)\byou(?!ng|th)", source)) and not _THIRD_PERSON.match(source)


def departs(formality: Formality, translation: str, source: str, source_language: str) -> bool:
    """Whether the translation of `source` shows the other form of address."""
    if formality == "formal":
        return bool(_INFORMAL.search(translation) or german.imperatives(translation))
    is_clear = _opens_with_you(source, source_language)
    return bool(regex.search(_FORMAL, translation if is_clear else _OPENING.sub("", translation)))


def readdressed(formality: Formality, translation: str, source: str, source_language: str) -> str | None:
    """The translation in this form of address, if the rules are sure of it."""
    if formality == "formal":
        return german.to_formal(translation)
    addressed = len(regex.findall(r"(?i)\byou\b", source)) if source_language == "en" else None
    return german.to_informal(translation, addressed, _opens_with_you(source, source_language))

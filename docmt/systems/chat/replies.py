"""Finding the translation in a chat model's reply, and noticing a reply that is none."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import regex

from docmt.systems.base import Translation
from docmt.systems.chat.base import Reply
from docmt.systems.chat.prompt import Prompt
from docmt.text.identification import is_in_language
from docmt.text.languages import normalise_language

REFUSED = "the model refused to translate this"
UNFINISHED = "the model reached its token limit before it began the translation"
EMPTY = "the model's reply is empty"
ANSWERED = "the source asks a question and the reply does not, so the model may have answered it"
OTHER_LANGUAGE = "the reply is in the source's language, so it is no translation"
ECHOED = "the reply repeats the translation of an earlier sentence"
SAYS_MORE = "the reply held more than a translation, and only its first line is kept"

LONGEST = 3  # times the source's length in bytes, plus LENGTH_SLACK
LENGTH_SLACK = 40
SHORT = 20  # bytes

_REASONING_TAG = r"(?:think|thinking|thought|reasoning)"
_REASONING_END = regex.compile(rf"</{_REASONING_TAG}>|\[/THINK\]", regex.I)
_REASONING_START = regex.compile(rf"<{_REASONING_TAG}>|\[THINK\]", regex.I)
_TRANSLATION = r"translat|tradu[cizkçs]|traduç|übersetz|vertal|перев[ое]д|tłumacz|翻[译譯訳]|译文|번역"
_LABEL = regex.compile(r"(?P<label>[^:：\n]+)[:：][*_]*(?!\d|//)\s*")
_RESTATED = regex.compile(r"""^.{0,60}?["“«].*["”»].{0,60}?["“«]\s*(?P<translation>.+?)\s*["”»]\.?$""")
_FENCE = regex.compile(r"^```\w*$", regex.M)
_QUOTED = regex.compile(r"""(?:\*\*|["“„«「`])\s*(?P<inner>[^"“”„«»「」`*]+?)\s*(?:\*\*|["”“»」`])""")
_REFUSAL = regex.compile(
    r"\bas an AI\b|\bI(?: can(?:not|['’]t)| won['’]t|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:translate|(?:help|assist|comply|fulfill?|provide)\b.{0,30}\b(?:request|translat\w+))",
    regex.I,
)
_ENGLISH_REFUSAL = regex.compile(r"\bI(?: can(?:not|['’]t)| won['’]t|(?: am|['’]m) (?:unable|not able|sorry))\b")
_ENDS_IN_QUESTION = regex.compile(r"[?？؟]\W*$")
_QUESTION_SIGN = regex.compile(r"[?？؟՞፧;\u037e]|[かの]。?$")  # Greek asks with a semicolon
_NO_QUESTION_SIGN = ("th", "lo", "km", "my", "bo", "dz")


def _without_reasoning(text: str) -> str:
    """Some chat templates open the block themselves, so a reply may hold only its end."""
    return _REASONING_START.split(_REASONING_END.split(text)[-1])[0]


def _without_preamble(text: str, source: str, prompt: Prompt) -> str:
    """Drop the opening of "Here is the translation: ..." or "French: ...", unless the source has such a colon."""
    telling = regex.compile("|".join([_TRANSLATION, *map(regex.escape, prompt.names.values())]), regex.I)
    while (found := _LABEL.match(text)) and len(_LABEL.findall(text)) > len(_LABEL.findall(source)):
        stands_alone = "\n" in found[0]
        is_preamble = stands_alone or (telling.search(found["label"]) and not telling.search(source))
        if not (is_preamble or found["label"].strip("*_ ") == prompt.names["target_language"]):
            break
        text = text[found.end() :]
    if source.rstrip(".!?") in text and (found := _RESTATED.match(text)) and not _QUOTED.search(source):
        return found["translation"]  # as in: "Hello" in French is "Bonjour".
    return text


def _unquoted(line: str, source: str) -> str:
    found = _QUOTED.fullmatch(line)
    return found["inner"] if found and not regex.search(r"""^[\p{Pi}\p{Ps}"'`*]|["”»]$""", source) else line


def _is_refusal(text: str, source: str, target_language: str) -> bool:
    if target_language != "en":
        return bool(_ENGLISH_REFUSAL.search(text) or _REFUSAL.search(text)) and text not in source
    return bool(_REFUSAL.search(text))


def _is_echo(text: str, source: str, context: Sequence[tuple[str, str]]) -> bool:
    """Short sentences, and near copies of one, may rightly share a translation."""
    others = [earlier for earlier, translation in context if translation == text and len(text.encode()) > SHORT]
    return bool(others) and all(SequenceMatcher(None, earlier, source).ratio() < 0.6 for earlier in others)


def read_reply(reply: Reply, source: str, prompt: Prompt, context: Sequence[tuple[str, str]] = ()) -> Translation:
    """What is surely no part of the translation is dropped. What else is wrong becomes its `doubt`."""
    source_language, target_language = map(normalise_language, (prompt.source_language, prompt.target_language))
    if reply.refused:
        return Translation("", doubt=REFUSED)
    text = reply.text if _REASONING_START.search(source) else _without_reasoning(reply.text)
    text = _without_preamble(_FENCE.sub("", text).strip(), source, prompt)
    lines = [_unquoted(line.strip(), source) for line in text.splitlines() if line.strip()]
    if not lines:
        return Translation("", truncated=reply.truncated, doubt=UNFINISHED if reply.truncated else EMPTY)
    size, whole = len(source.encode()), " ".join(lines)
    # Several lines are one translation if the source has several sentences, and together they are nearer its length.
    is_one = regex.search(r"[.!?。]\s*\p{Lu}", source) and len(whole.encode()) + len(lines[0].encode()) < 2.2 * size
    text = whole if is_one else lines[0]
    if _is_refusal(text, source, target_language):
        # In English, this may be what the source says.
        return Translation(text if target_language == "en" else "", doubt=REFUSED)
    doubt = ""
    if text != whole:
        doubt = SAYS_MORE
    elif reply.truncated:
        return Translation(text, truncated=True)
    elif _is_echo(text, source, context):
        doubt = ECHOED
    elif is_in_language(text, source_language, target_language):
        doubt = OTHER_LANGUAGE
    elif _ENDS_IN_QUESTION.search(source) and not (_QUESTION_SIGN.search(text) or target_language in _NO_QUESTION_SIGN):
        doubt = ANSWERED
    elif len(text.encode()) > LONGEST * size + LENGTH_SLACK:
        doubt = "the reply is far longer than its source, so it may hold more than a translation"
    return Translation(text, doubt=doubt)

"""The plain edition of Gigaword: hard-wrapped paragraphs, which are split into sentences here."""

import re
from collections.abc import Iterator

from docmt.corpus.formats.base import Collector, InputFile, Passage, attributes, unescape
from docmt.corpus.sentences import split_sentences

_HAN = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff5e]")
_TAGS = ("<P>", "</P>", "<TEXT>", "</TEXT>", "</DOC>")


def _unwrap(lines: list[str], language: str | None) -> str:
    joined = "".join(lines)
    if language:
        unspaced = language.startswith(("zh", "ja"))
    else:
        unspaced = not joined.isascii() and 4 * len(_HAN.findall(joined)) > len(joined)
    return unescape(joined if unspaced else " ".join(lines))


def read_gigaword(file: InputFile) -> Iterator[Passage]:
    """Only <TEXT> is read: headlines and datelines are not running text."""
    story = Collector(file)
    paragraph: list[str] = []
    opened, in_text = 0, False
    for number, line in enumerate(file.lines(), 1):
        if line.startswith(("<DOC ", "<DOC>")):
            if opened:
                break
            opened, story.id = number, attributes(line).get("id")
        elif line in _TAGS:
            for sentence in split_sentences(_unwrap(paragraph, file.language), file.language):
                story.add(sentence, number - len(paragraph))
            paragraph = []
            in_text = line == "<TEXT>" or (in_text and line in ("<P>", "</P>"))
            if line == "</DOC>":
                opened = 0
                yield from story.finish()
        elif in_text and line:
            paragraph.append(line)
    if opened:
        raise file.error(opened, "this <DOC> is never closed. The file may be cut short.")

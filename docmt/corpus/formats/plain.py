"""Formats with a sentence on each line, which differ in what separates documents."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from docmt.corpus.formats.base import (
    MAX_DOCUMENT_SENTENCES,
    Collector,
    InputFile,
    Passage,
    attributes,
    check_length,
    unescape,
)

D_MARKERS = ("<d>", "</d>")
_TALK_TAG = re.compile(
    r"<(/?doc|url|keywords|speaker|talkid|title|description|reviewer|translator)(?=[\s>/])[^>]*>([^<]*)"
)
_LAYOUT_TAG = re.compile(r"</?(p|[A-Z][A-Z0-9]*)([\s=][^<>]*)?/?>")
_TRANSCRIPT_TAG = re.compile(r"</?transcript>")


def read_blank_line(file: InputFile) -> Iterator[Passage]:
    line = 1
    for filled, group in groupby(file.lines(), bool):
        if filled:
            sentences = list(islice(group, MAX_DOCUMENT_SENTENCES + 1))
            check_length(file, len(sentences), line)
            yield Passage(file.name, None, [sentences], range(line, line + len(sentences)))
            line += len(sentences)
        else:
            line += sum(1 for _ in group)


def read_sentences(file: InputFile) -> Iterator[Passage]:
    for number, line in enumerate(file.lines(), 1):
        if line:
            yield Passage(file.name, None, [[line]], [number])


def read_d_marker(file: InputFile) -> Iterator[Passage]:
    document = Collector(file)
    for number, line in enumerate(file.lines(), 1):
        if line in D_MARKERS:
            yield from document.finish()
        else:
            document.add(line, number)
    yield from document.finish()


def read_europarl(file: InputFile) -> Iterator[Passage]:
    """A document is one speaker's turn."""
    speech = Collector(file)
    for number, line in enumerate(file.lines(), 1):
        if line.startswith(("<CHAPTER", "<SPEAKER")):
            yield from speech.finish()
        elif line != "<P>":
            speech.add(line, number)
    yield from speech.finish()


def read_iwslt_tags(file: InputFile) -> Iterator[Passage]:
    talk = Collector(file)
    for number, line in enumerate(file.lines(), 1):
        tag = _TALK_TAG.match(line)
        if tag is None:
            sentence = _TRANSCRIPT_TAG.sub("", line)
            if sentence or not line:
                talk.add(unescape(sentence), number)
        elif tag[1] == "doc":
            yield from talk.finish()
            talk.id = attributes(line).get("docid")
        elif tag[1] == "url" and any(talk.sentences):  # some releases have no <doc> line
            yield from talk.finish()
        elif tag[1] == "talkid":
            talk.id = tag[2].strip()
    yield from talk.finish()


def read_whole_file(file: InputFile) -> Iterator[Passage]:
    """One file of a folder. News Commentary has lines such as <P> and <AUTHOR name="...">."""
    document = Collector(file)
    for number, line in enumerate(file.lines(), 1):
        if not _LAYOUT_TAG.fullmatch(line):
            document.add(line, number)
    yield Passage(file.name, None, [document.sentences], document.lines)

"""The mteval files of NIST, WMT and IWSLT. Many are not well-formed XML, so they are read leniently."""

import re
from collections.abc import Iterator

from docmt.corpus.formats.base import Collector, InputFile, Passage, attributes, unescape
from docmt.corpus.lines import MAX_LINE_CHARACTERS

_TAG = re.compile(r"<(/?(?:seg|doc|srcset|refset|tstset))(?=[\s>/])[^<>]*>", re.IGNORECASE)


def read_sgml(file: InputFile) -> Iterator[Passage]:
    """Documents that share a `docid` and differ in `sysid` or `refid` are references to one source."""
    references: dict[str | None, list[Passage]] = {}
    for translator, passage in _documents(file):
        if translator is None or passage.id is None:
            yield passage
            continue
        group = references.setdefault(passage.id, [])
        if group and len(passage.lines) != len(group[0].lines):
            raise file.error(
                passage.lines[0],
                f"document {passage.id!r} has {len(passage.lines)} segments here "
                f"and {len(group[0].lines)} at line {group[0].lines[0]}.",
            )
        group.append(passage)
    for group in references.values():
        yield group[0]._replace(columns=[passage.columns[0] for passage in group])


def _documents(file: InputFile) -> Iterator[tuple[str | None, Passage]]:
    """Yield each document with the name of its translator, which is None in a source set."""
    document = Collector(file)
    kind, sets, translator, opened = "", 0, None, 0
    seen: set[tuple[str | None, str | None]] = set()
    for number, name, content in _elements(file):
        if name == "seg":
            document.add(unescape(content), number)
            continue
        if document.lines:
            yield translator, Passage(file.name, document.id, [document.sentences], document.lines)
        document = Collector(file)
        found = attributes(content)
        opened = number if name == "doc" and not content.endswith("/>") else 0
        if name == "doc":
            document.id = found.get("docid", found.get("id"))
            translator = None if kind == "srcset" else f"{sets} {found.get('sysid', '')}"
            if translator and document.id and (translator, document.id) in seen:
                raise file.error(number, f"document {document.id!r} comes twice with the same `sysid`.")
            if translator:
                seen.add((translator, document.id))
        elif name.endswith("set"):
            kind, sets = name, sets + 1
    if opened:
        raise file.error(opened, "this <doc> is never closed. The file may be cut short.")
    if document.lines:
        yield None, Passage(file.name, None, [document.sentences], document.lines)


def _elements(file: InputFile) -> Iterator[tuple[int, str, str]]:
    """(line, "seg", its text) for a segment, and (line, name, the whole tag) for the tags around it."""
    segment, start = "", 0
    for number, line in enumerate(file.lines(), 1):
        position = 0
        for tag in _TAG.finditer(line):
            name = tag[1].lower()
            if bool(start) != (name == "/seg"):
                raise file.error(start or number, "<seg> and </seg> do not pair up.")
            if name == "/seg":
                yield start, "seg", segment + line[position : tag.start()]
                segment, start = "", 0
            elif name != "seg":
                yield number, name, tag[0]
            elif tag[0].endswith("/>"):
                yield number, "seg", ""
            else:
                start = number
            position = tag.end()
        if start and line:
            segment += line[position:] + " "
            if len(segment) > MAX_LINE_CHARACTERS:
                break
    if start:
        raise file.error(start, "this <seg> is never closed. The file may be cut short.")

"""Word documents. The paragraphs of the body, headers, footers, notes and comments are written again; the rest of the
package is copied."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import count

import regex
from lxml import etree

from docmt.corpus.containers import File
from docmt.errors import DocmtError
from docmt.translation.formats.base import Paragraph, Section
from docmt.translation.formats.xml import Codes, Element, XmlPair, detached, name_of, parse_xml, text_inlines
from docmt.translation.markup.inline import Inlines, Kind, Style, Styles, has_prose

_PART = regex.compile(r"word/(document|footnotes|endnotes|header|footer|comments)\d*\.xml")
_WRAPPERS = {"hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "dir", "bdo"}
_BOUNDARIES = {"tab", "ptab", "br", "cr", "fldChar", "instrText", "oMathPara"}
_WORDS = {"fldSimple", "oMath", "sym", "pgNum", "ruby"}  # they are read as a part of the sentence
_NOISE = {"proofErr", "lastRenderedPageBreak", "softHyphen"}  # true only of the source's words
_UNSEEN = {"lang", "noProof"}  # properties that do not change how a run looks
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def _content(run: Element) -> list[Element]:
    return [child for child in run if name_of(child) != "rPr" and name_of(child) not in _NOISE]


def _empty_like(element: Element) -> Element:
    """A run or a wrapper with its properties, and without its content."""
    empty = element.makeelement(element.tag, element.attrib, element.nsmap)
    empty.extend(detached(child) for child in element if name_of(child).endswith("Pr"))
    return empty


def _split_runs(parent: Element) -> list[Element]:
    """The children, with one run for each thing that a run holds. A text box is moved, since it is translated too."""
    for run in parent.findall("{*}r"):
        for child in reversed(_content(run)[1:]):
            single = _empty_like(run)
            single.append(child)
            run.addnext(single)
    children = (child for child in parent if not name_of(child).endswith("Pr") and name_of(child) not in _NOISE)
    return [child for child in children if name_of(child) != "r" or _content(child)]


def _look(run: Element) -> tuple[str, ...]:
    """Word splits text into runs for many reasons. Those that look alike are one style."""
    shown = (element for element in run.iterfind("{*}rPr//*") if name_of(element) not in _UNSEEN)
    return tuple(f"{element.tag}{sorted(element.items())}" for element in shown)


def _field_mark(element: Element) -> str | None:
    mark = element.find("{*}fldChar")
    return None if mark is None else next((v for k, v in mark.items() if k.endswith("fldCharType")), None)


def _field(children: list[Element], start: int) -> tuple[int, int] | None:
    """For a field that begins at `start` and ends in this paragraph, where its result starts and where it ends."""
    depth, result = 0, 0
    for index in range(start, len(children)) if _field_mark(children[start]) == "begin" else ():
        mark = _field_mark(children[index])
        depth += (mark == "begin") - (mark == "end")
        result = index + 1 if mark == "separate" and depth == 1 else result
        if not depth:
            return result or index, index
    return None


class _Paragraph:
    """A paragraph as inline tokens. Its commonest formatting is no style, so that it needs no placing."""

    def __init__(self, element: Element) -> None:
        self._element, self._codes = element, Codes()
        self._styles: dict[tuple[str, ...], Style] = {}
        runs = element.xpath("*[local-name()='r'][*[local-name()='t']]")
        sizes: Counter[tuple[str, ...]] = Counter()
        for run in runs:
            sizes[_look(run)] += len(run.findtext("{*}t"))
        # Plain text is the base wherever there is some, even if most of the paragraph is bold.
        self._base_look = () if sizes[()] else max(sizes, key=sizes.__getitem__, default=())
        plain = element.makeelement(etree.QName(etree.QName(element).namespace, "r"))
        self._base = next((_empty_like(run) for run in runs if _look(run) == self._base_look), plain)
        self.inlines = self._read(_split_runs(element), ())

    def _formatted(self, run: Element, styles: Styles) -> Styles:
        if (look := _look(run)) == self._base_look:
            return styles
        if look not in self._styles:
            self._styles[look] = self._codes.style(XmlPair(formatting=_empty_like(run)))
        return (*styles, self._styles[look])

    def _read(self, children: list[Element], styles: Styles) -> Inlines:
        inlines, index = Inlines(), 0
        while index < len(children):
            if field := _field(children, index):
                inlines += self._read_field(children[index : field[1] + 1], field[0] - index, styles)
                index = field[1]
            else:
                inlines += self._read_element(children[index], styles)
            index += 1
        return inlines

    def _read_field(self, runs: list[Element], result: int, styles: Styles) -> Inlines:
        """A link's text is prose. Any other field, such as a page number, is Word's to fill."""
        instruction = "".join(text for run in runs[:result] for text in run.itertext())
        if instruction.split()[:1] == ["HYPERLINK"] and runs[result:-1]:
            return self._read(runs[result:-1], (*styles, self._codes.style(XmlPair(runs[:result], runs[-1:]))))
        return [self._codes.code(runs, Kind.PLACEHOLDER if runs[result:-1] else Kind.STANDALONE, styles)]

    def _read_element(self, element: Element, styles: Styles) -> Inlines:
        name = name_of(_content(element)[0] if name_of(element) == "r" else element)
        if name in ("t", "noBreakHyphen"):
            text = element.findtext("{*}t") if name == "t" else "\N{NON-BREAKING HYPHEN}"
            return text_inlines(text, self._formatted(element, styles))
        inside = element.find("{*}sdtContent") if name == "sdt" else element
        if name in _WRAPPERS and inside is not None and (children := _split_runs(inside)):
            wrapper = _empty_like(element)
            wrapper.extend([_empty_like(inside)] if name == "sdt" else [])
            pair = XmlPair(wrapper=wrapper, inner="{*}sdtContent" if name == "sdt" else ".")
            return self._read(children, (*styles, self._codes.style(pair)))
        kind = Kind.BOUNDARY if name in _BOUNDARIES else Kind.PLACEHOLDER if name in _WORDS else Kind.STANDALONE
        return [self._codes.code([element], kind, styles)]

    def _add_text(self, parent: Element, text: str, formatting: Element) -> None:
        parent.append(run := detached(self._base if formatting is None else formatting))
        etree.SubElement(run, etree.QName(etree.QName(run).namespace, "t"), {_XML_SPACE: "preserve"}).text = text

    def write(self, inlines: Inlines) -> None:
        if inlines != self.inlines:
            self._element[:] = self._element.findall("{*}pPr")
            self._codes.fill(self._element, inlines, self._add_text)


def _unpack(file: File) -> list[tuple[zipfile.ZipInfo, bytes]]:
    if file.size is None:
        raise DocmtError(f"{file.name}: a Word document cannot be read from a pipe. Name its file.")
    if not file.head().startswith(b"PK") or not any(map(_PART.fullmatch, file.zipped_names())):  # checks its size too
        raise DocmtError(f"{file.name}: not a Word document, or one with a password. Save it as a plain .docx.")
    try:
        with file.seekable() as stream, zipfile.ZipFile(stream) as archive:
            return [(item, archive.open(item).read(item.file_size + 1)) for item in archive.infolist()]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DocmtError(f"{file.name}: damaged or cut short ({error}).") from None


def _paragraphs(roots: dict[str, Element]) -> Iterator[_Paragraph]:
    """The body comes first, so that a finding's line is the number of its paragraph there."""
    for name in sorted(roots, key=lambda name: not name.startswith("word/document")):
        namespace = etree.QName(roots[name]).namespace
        yield from map(_Paragraph, list(roots[name].iter(f"{{{namespace}}}p")))


def parse(file: File) -> Section:
    members = _unpack(file)
    parts = ((item.filename, content) for item, content in members if _PART.fullmatch(item.filename))
    roots = {name: parse_xml(content, f"{file.name}, {name}") for name, content in parts}
    found = [(number, one) for number, one in zip(count(1), _paragraphs(roots)) if has_prose(one.inlines)]

    def write(translations: list[Inlines]) -> str:
        for (_, paragraph), inlines in zip(found, translations, strict=True):
            paragraph.write(inlines)
        return "".join("".join(inline.text for inline in inlines) + "\n" for inlines in translations)

    def pack() -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for item, content in members:
                if (root := roots.get(item.filename)) is not None:
                    content = etree.tostring(root.getroottree(), encoding="UTF-8", standalone=True)
                archive.writestr(zipfile.ZipInfo(item.filename, item.date_time), content, item.compress_type)
        return packed.getvalue()

    return Section([Paragraph(one.inlines, number) for number, one in found], write, pack=pack)

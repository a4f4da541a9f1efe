"""XLIFF 1.2 and 2. Only empty targets are filled, and they are marked as not yet reviewed."""

from collections.abc import Iterator
from typing import NamedTuple

import regex
from lxml import etree

from docmt.errors import DocmtError
from docmt.translation.findings import Finding
from docmt.translation.formats.base import FileJob, Paragraph, Section
from docmt.translation.formats.xml import Codes, Element, XmlPair, detached, name_of, parse_xml, text_inlines
from docmt.translation.markup.inline import Inlines, Kind, Styles, literal, render

_AROUND = {"g", "pc", "mrk"}
_PARTNERS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_WORDS = {"x", "ph"}  # they stand for something that is read, such as a variable
_NATIVE = {"bpt", "ept", "ph", "it"}  # their content is the original file's code
# ICU's plurals and choices have a grammar of their own, which no translation of the whole string would keep.
_CHOICE = regex.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,")


class _Entry(NamedTuple):
    holder: Element  # a trans-unit or a segment
    source: Element
    codes: Codes
    paragraph: Paragraph


def _pairing_id(element: Element) -> str | None:
    return element.get("startRef") or element.get("rid") or element.get("id")


def _partner(children: list[Element], index: int) -> int | None:
    wanted = _PARTNERS.get(name_of(children[index])), _pairing_id(children[index])
    later = range(index + 1, len(children)) if wanted[0] else ()
    return next((n for n in later if (name_of(children[n]), _pairing_id(children[n])) == wanted), None)


def _inlines(text: str | None, children: list[Element], codes: Codes, styles: Styles = ()) -> Inlines:
    inlines, index = text_inlines(text, styles), 0
    while index < len(children):
        child, partner = children[index], _partner(children, index)
        name, is_kept = name_of(child), child.get("translate") == "no" or child.get("mtype") == "protected"
        if partner is not None and not is_kept and (child.tail or partner > index + 1):
            style = codes.style(XmlPair([child], [children[partner]]))
            inlines += _inlines(child.tail, children[index + 1 : partner], codes, (*styles, style))
            index = partner
        elif name in _AROUND and not is_kept and (child.text or len(child)):
            style = codes.style(XmlPair(wrapper=child.makeelement(child.tag, child.attrib, child.nsmap)))
            inlines += _inlines(child.text, list(child), codes, (*styles, style))
        elif partner is not None:
            whole = [*map(_with_tail, children[index:partner]), detached(children[partner])]
            inlines.append(codes.code(whole, Kind.PLACEHOLDER if is_kept else Kind.STANDALONE, styles))
            index = partner
        else:
            is_break = "lb" in (child.get("ctype"), child.get("subType", "").removeprefix("xlf:"))
            kind = Kind.BOUNDARY if is_break else Kind.PLACEHOLDER if is_kept or name in _WORDS else Kind.STANDALONE
            inlines.append(codes.code([detached(child)], kind, styles))
        inlines += text_inlines(children[index].tail, styles)
        index += 1
    return inlines


def _with_tail(element: Element) -> Element:
    copy = detached(element)
    copy.tail = element.tail
    return copy


def _plain_text(element: Element) -> str:
    inner = (("" if name_of(child) in _NATIVE else _plain_text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _is_wanted(holder: Element) -> bool:
    choices = (element.get("translate") for element in (holder, *holder.iterancestors()))
    return next(filter(None, choices), "yes") != "no"


def _is_filled(target: Element) -> bool:
    if target is None:
        return False
    return bool("".join(target.itertext()).strip()) or any(name_of(one) != "mrk" for one in target.iterdescendants())


def _entries(root: Element, findings: list[Finding]) -> Iterator[_Entry]:
    for holder in filter(_is_wanted, root.iter("{*}trans-unit", "{*}segment")):
        source, target, codes = holder.find("{*}seg-source"), holder.find("{*}target"), Codes()
        if (source := holder.find("{*}source") if source is None else source) is None:
            continue
        text = " ".join(_plain_text(source).split())
        if _is_filled(target):
            given = " ".join(_plain_text(target).split())
            if text and given and given != text:
                yield _Entry(holder, source, codes, Paragraph(literal(text), source.sourceline, translation=given))
        elif _CHOICE.search(text):
            findings.append(Finding(source.sourceline, "untranslated", "left empty, since it is an ICU choice", text))
        elif inlines := _inlines(source.text, list(source), codes):
            yield _Entry(holder, source, codes, Paragraph(inlines, source.sourceline))


def _add_text(parent: Element, text: str, _: Element) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text


def _markup(inlines: Inlines) -> list[str]:
    return sorted(regex.findall(r"<[^>]*>", render(inlines, lambda _: "")))


def _fill(entry: _Entry, inlines: Inlines) -> None:
    holder, source = entry.holder, entry.source
    if (target := holder.find("{*}target")) is None:
        target = source.makeelement(etree.QName(etree.QName(source).namespace, "target"))
        previous = source.getprevious()
        source.addnext(target)
        target.tail, source.tail = source.tail or target.tail, holder.text if previous is None else previous.tail
    target.text, target[:] = None, []
    entry.codes.fill(target, inlines, _add_text)
    if name_of(holder) == "segment":  # in XLIFF 2, "reviewed" is the next state
        holder.attrib.update({"state": "translated", "subState": "docmt:needs-review"})
    else:
        target.attrib.update({"state": "needs-review-translation", "state-qualifier": "mt-suggestion"})


def parse(text: str, job: FileJob) -> Section:
    declaration = regex.match(r"\s*(?:<\?xml\s[^>]*\?>)?\s*", text)[0]  # type: ignore[index]
    root = parse_xml(("\n" * declaration.count("\n") + text[len(declaration) :]).encode(), job.name)
    if name_of(root) != "xliff":
        raise DocmtError(f"{job.name}: not XLIFF, since its root element is <{name_of(root)}>.")
    is_second = root.get("version", "").startswith("2")
    source_key, target_key = ("srcLang", "trgLang") if is_second else ("source-language", "target-language")
    for element in [root] if is_second else root.iter("{*}file"):
        job.check_languages(element.sourceline, element.get(source_key), element.get(target_key))
        element.set(target_key, element.get(target_key) or job.language)
    findings: list[Finding] = []
    entries = list(_entries(root, findings))

    def write(translations: list[Inlines]) -> str:
        for entry, inlines in zip(entries, translations, strict=True):
            if entry.paragraph.translation is not None:
                continue
            if _markup(inlines) == _markup(entry.paragraph.inlines):
                _fill(entry, inlines)
            else:
                findings.append(Finding(entry.paragraph.line, "untranslated", "left empty, to keep its codes whole"))
        head = regex.sub(r"""(?i)(?<=encoding\s*=\s*["'])(?!utf-8)[\w-]+""", "UTF-8", declaration)
        return head + etree.tostring(root.getroottree(), encoding="unicode") + text[len(text.rstrip()) :]

    return Section([entry.paragraph for entry in entries], write, findings=findings)

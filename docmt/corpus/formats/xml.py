"""Streaming well-formed XML, for TMX, XLIFF and WMT's test sets."""

import re
from collections.abc import Iterator
from typing import Any

from docmt.corpus.formats.base import InputFile

_ODD_SPACES = re.compile("[\f\x85\u2028\u2029]")  # every other reader takes these for spaces, and XML does not


def local_name(element: Any) -> str:
    """An element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def elements(file: InputFile, *names: str) -> Iterator[Any]:
    """Yield each element with one of these names once it is complete, and then drop it to keep memory flat."""
    from lxml import etree

    file = file.as_declared(r"""\A<\?xml[^>]*encoding\s*=\s*["']([\w-]+)""")
    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(
        tag=tags, encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True
    )
    started = False
    try:
        for block in file.blocks():
            parser.feed(_ODD_SPACES.sub(" ", block if started else block.lstrip()).encode())
            started = started or bool(block.strip())
            for _, element in parser.read_events():
                if next(element.iter(etree.Entity), None) is not None:
                    raise file.error(element.sourceline, "uses an XML entity of its own, and docmt expands none.")
                yield element
                element.clear()
                for done in (element, *element.iterancestors("{*}group", "{*}file", "{*}collection")):
                    while done.getprevious() is not None:
                        del done.getparent()[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise file.error(error.lineno or 1, f"not well-formed XML ({error.msg}).") from None

"""Keeping links to headings alive.

A site makes a heading's anchor from its words, and each site does so in its own way. So the links stay as they are,
and a translated heading that has one is given its old anchor too.
"""

import html
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

import regex

_LINK = regex.compile(
    r"""(?:\]\(<?|\]:[ \t]*<?|href=["']|\bref\s+"|\brelref\s+")(?P<page>[^\s#()<>"':]*)#(?P<anchor>[^\s()<>"']+)"""
)
_WIKI_LINK = regex.compile(r"(?<=\[\[#)[^\[\]|\n\\]+")
_NUMBERED = regex.compile(r"(.*)[-_](\d+)")


def page_name(path: str) -> str:
    """What a link and a file share however a site lays its pages out: `guide/` is `guide.md` or `guide/index.md`."""
    page = PurePosixPath(path)
    return (page.parent.name if page.stem.lower() in ("index", "_index", "readme") else page.stem).casefold()


def links(text: str, path: str) -> Iterator[tuple[str, str]]:
    """The name of the page and the anchor, for each link from the file at `path` to a part of a page."""
    for match in _LINK.finditer(text):
        page = unquote(match["page"])
        is_relative = page.startswith(".") or "/" not in page
        target = _resolved(PurePosixPath(path).parent, page) if is_relative else page
        yield page_name(target if page else path), unquote(match["anchor"])


def _resolved(folder: PurePosixPath, page: str) -> str:
    for part in PurePosixPath(page).parts:
        folder = folder.parent if part == ".." else folder / part
    return str(folder)


def _letters(text: str) -> str:
    """Sites differ in what they do with signs and accents, but they all keep the letters."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def anchors_of(headings: list[str], anchors: Iterable[str]) -> list[list[str]]:
    """For each heading, those of the anchors that name it. The second heading with the same words has `-1` added."""
    wanted = defaultdict[tuple[str, int], list[str]](list)
    keys = list(map(_letters, headings))
    known, seen = set(keys), Counter[str]()
    for anchor in sorted(set(anchors)):
        numbered = None if _letters(anchor) in known else _NUMBERED.fullmatch(anchor)
        wanted[(_letters(numbered[1]), int(numbered[2])) if numbered else (_letters(anchor), 0)].append(anchor)
    found = []
    for key in keys:
        found.append(wanted[key, seen[key]])
        seen[key] += 1
    return found


def spell_anchors(anchors: list[str], is_mdx: bool) -> str:
    """What follows the heading's text."""
    if is_mdx and len(anchors) == 1 and regex.fullmatch(r"[\w-]+", anchors[0]):
        return f" {{#{anchors[0]}}}"
    return "".join(f'<a id="{html.escape(anchor)}"></a>' for anchor in anchors)


def retarget_wiki_links(text: str, headings: dict[str, str]) -> str:
    """Obsidian knows no anchors: `[[#Heading]]` has to name the heading's translation."""
    return _WIKI_LINK.sub(lambda found: regex.sub(r"[\[\]|#^]", " ", headings.get(found[0], found[0])), text)

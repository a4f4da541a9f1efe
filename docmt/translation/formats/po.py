"""gettext catalogues. Only empty entries are filled, and marked as fuzzy. The lines of the others stay as they are."""

import gettext
from collections.abc import Iterator
from typing import Any, NamedTuple

import polib
import regex
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from docmt.errors import DocmtError
from docmt.translation.findings import Finding
from docmt.translation.formats.base import FileJob, Paragraph, Section
from docmt.translation.formats.messages import Message
from docmt.translation.markup.inline import Inline, Inlines, Kind, literal, outline

_PLURAL_FORMS = regex.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_COUNT = regex.compile(r"%(?:\(\w+\))?[\d$']*(?:l*|z)[diu]|\{\w*(?::[,dn]+)?\}|%\((?:n|num|count|counter)\)s")


class _Lines(NamedTuple):
    """Where an entry stands in the file, counted from 0."""

    comments: int
    keys: int  # its msgctxt or msgid
    translation: int
    end: int


class _Form(NamedTuple):
    """One msgstr to fill. With an `example`, the count is also shown as that number, so that the noun agrees."""

    message: Message
    example: int | None = None

    @property
    def counter(self) -> Inline | None:
        counts = [one for one in self.message.inlines if one.kind is Kind.PLACEHOLDER and _COUNT.fullmatch(one.text)]
        return counts[0] if self.example is not None and len(counts) == 1 else None

    def sources(self) -> list[Inlines]:
        inlines, count = self.message.inlines, self.counter
        counted = [part for one in inlines for part in (literal(str(self.example)) if one == count else [one])]
        return [inlines, counted] if count else [inlines]

    def write(self, translations: Iterator[Inlines]) -> str | None:
        inlines = next(translations)
        if count := self.counter:
            counted = next(translations)
            places = [found.span() for found in regex.finditer(rf"(?<!\d){self.example}(?!\d)", outline(counted))]
            if len(places) == 1:
                [(start, end)] = places
                inlines = [*counted[:start], count._replace(styles=counted[start].styles), *counted[end:]]
        return self.message.write(inlines)


def _places(lines: list[str]) -> Iterator[_Lines]:
    """Of each entry that is not obsolete, the header among them."""
    stripped = [line.strip() for line in lines] + ["#"]
    comments = keys = translation = end = -1
    for number, line in enumerate(stripped):
        if translation >= 0 and line and not line.startswith(("msgstr", '"')):
            yield _Lines(keys if comments < 0 else comments, keys, translation, end)
            comments = keys = translation = -1
        if line.startswith("#~") and not line.startswith("#~|"):
            comments = -1
        elif line.startswith("#") and comments < 0:
            comments = number
        elif line.startswith(("msgctxt", "msgid")) and keys < 0:
            keys = number
        elif line.startswith("msgstr") and translation < 0:
            translation = number
        end = number + 1 if line else end


def _field(name: str, text: str) -> list[str]:
    parts = [f'"{polib.escape(part)}"' for part in regex.findall(r"[^\n]*\n|[^\n]+", text)]
    return [f"{name} {parts[0]}"] if len(parts) == 1 else [f'{name} ""', *parts]


def _filled(lines: list[str], place: _Lines, texts: list[str], is_plural: bool) -> list[str]:
    comments = lines[place.comments : place.keys]
    flags = [number for number, line in enumerate(comments) if line.lstrip().startswith("#,")]
    if not flags:
        comments.insert(sum(not line.startswith("#|") for line in comments), "#, fuzzy")
    elif not any(regex.search(r"\bfuzzy\b", comments[number]) for number in flags):
        comments[flags[0]] = comments[flags[0]].replace("#,", "#, fuzzy,", 1)
    names = [f"msgstr[{number}]" for number in range(len(texts))] if is_plural else ["msgstr"]
    fields = [line for name, text in zip(names, texts, strict=True) for line in _field(name, text)]
    return comments + lines[place.keys : place.translation] + fields


def _header(metadata: dict[str, str], has_plurals: bool, job: FileJob) -> dict[str, str]:
    header = metadata | {"Language": metadata.get("Language") or job.language.replace("-", "_")}
    if "utf-8" not in header.get("Content-Type", "").lower():
        header["Content-Type"] = "text/plain; charset=UTF-8"
    if (has_plurals or "Plural-Forms" in header) and not _PLURAL_FORMS.search(header.get("Plural-Forms", "")):
        try:
            header["Plural-Forms"] = get_plural(job.target_language or "en").plural_forms
        except (UnknownLocaleError, ValueError):
            raise DocmtError(f"{job.name}: give the Plural-Forms of {job.language} in its header.") from None
    return header


def _plural_counts(header: dict[str, str], name: str) -> list[list[int]]:
    """For each plural form, the small numbers that take it."""
    if not (found := _PLURAL_FORMS.search(header.get("Plural-Forms", ""))):
        return []
    try:
        rule = gettext.c2py(found[2].strip())  # it accepts only arithmetic on n
        return [[n for n in range(200) if rule(n) == form] for form in range(int(found[1]))]
    except (ValueError, ZeroDivisionError):
        raise DocmtError(f"{name}: the header's Plural-Forms is not valid.") from None


def _forms(entry: Any, counts: list[list[int]]) -> list[_Form]:
    if not entry.msgid_plural:
        return [_Form(Message(entry.msgid, entry.flags))]
    forms = []
    for numbers in counts:
        # A form that also serves 21, as in Russian, needs the count, which the source's singular may lack.
        if numbers in ([1], [0, 1]):
            forms.append(_Form(Message(entry.msgid, entry.flags)))
        else:
            example = next((n for n in numbers if n > 1), numbers[0]) if len(counts) > 2 and numbers else None
            forms.append(_Form(Message(entry.msgid_plural, entry.flags), example))
    return forms


def _read(text: str, name: str) -> Any:
    try:  # the final line ends keep polib from taking the text for a file's name
        return polib.pofile(regex.sub(r"[\v\f\x1c-\x1e\x85\u2028\u2029]", " ", text) + "\n\n", encoding="utf-8")
    except OSError as error:
        place = regex.search(r"line (\d+)", str(error))
        raise DocmtError(f"{name}, line {place[1] if place else 1}: not the syntax of a gettext catalogue.") from None


def parse(text: str, job: FileJob) -> Section:
    catalogue, lines = _read(text, job.name), text.split("\n")
    places, entries = list(_places(lines)), [entry for entry in catalogue if not entry.obsolete]
    is_header = [not "".join(lines[p.keys : p.translation]).replace("msgid", "", 1).strip('" \t') for p in places]
    header_place = places.pop(is_header.index(True)) if any(is_header) else None
    if len(places) != len(entries):
        raise DocmtError(f"{job.name}, line {len(lines)}: the catalogue has an entry without a msgstr.")
    job.check_languages(header_place.keys + 1 if header_place else 1, None, catalogue.metadata.get("Language"))
    header = _header(catalogue.metadata, any(entry.msgid_plural for entry in entries), job)
    counts, paragraphs, findings = _plural_counts(header, job.name), list[Paragraph](), list[Finding]()
    empty: list[tuple[_Lines, bool, list[_Form]]] = []
    for entry, place in zip(entries, places, strict=True):
        if entry.msgid and not (entry.msgstr or any(entry.msgstr_plural.values())):
            empty.append((place, bool(entry.msgid_plural), forms := _forms(entry, counts)))
            paragraphs += [Paragraph(inlines, place.keys + 1) for form in forms for inlines in form.sources()]
        elif entry.msgid.strip() and entry.msgstr.strip() and not entry.fuzzy:
            source, given = (" ".join(one.split()) for one in (entry.msgid, entry.msgstr))
            paragraphs.append(Paragraph(literal(source), place.keys + 1, translation=given))

    def write(translations: list[Inlines]) -> str:
        new = (one for one, old in zip(translations, paragraphs, strict=True) if old.translation is None)
        edits: list[tuple[int, int, list[str]]] = []
        for place, is_plural, forms in empty:
            texts = [form.write(new) for form in forms]
            if all(texts):
                edits.append((place.comments, place.end, _filled(lines, place, list(map(str, texts)), is_plural)))
            else:
                message = "left empty, since the translation reorders arguments that have no names"
                findings.append(Finding(place.keys + 1, "placeholder", message))
        fields = _field("msgstr", "".join(f"{key}: {value}\n" for key, value in header.items()))
        if not header_place:
            edits.insert(0, (0, 0, ['msgid ""', *fields, ""]))
        elif header != catalogue.metadata:
            edits.append((header_place.translation, header_place.end, fields))
        result, done = list[str](), 0
        for start, end, replacement in sorted(edits):
            result += lines[done:start] + replacement
            done = end
        return "\n".join(result + lines[done:])

    return Section(paragraphs, write, findings=findings)

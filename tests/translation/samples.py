"""Small files of the formats that have a frame around their text."""

import io
import zipfile

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPES = (
    f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
)
_RELATIONS = (
    f'<Relationships xmlns="{_PACKAGE}/relationships"><Relationship Id="r1" Target="word/document.xml" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>'
)


def word_run(text, properties=""):
    properties = properties and f"<w:rPr>{properties}</w:rPr>"
    return f'<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>'


def word_paragraph(*parts):
    return "<w:p>" + "".join(part if part.startswith("<w:") else word_run(part) for part in parts) + "</w:p>"


def word_file(body, doctype="", **parts):
    """`parts` are further files in word/, such as header1."""
    document = f"{doctype}<w:document {WORD}><w:body>{body}</w:body></w:document>"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", _TYPES)
        archive.writestr("_rels/.rels", _RELATIONS)
        for name, content in {"document": document, **parts}.items():
            archive.writestr(f"word/{name}.xml", content)
    return packed.getvalue()


def catalogue(*entries, header=""):
    return "\n\n".join([f'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n{header}"', *entries]) + "\n"


def xliff(*units):
    body = "".join(f'<trans-unit id="{number}">{unit}</trans-unit>' for number, unit in enumerate(units))
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
        f'<file source-language="en" target-language="de"><body>{body}</body></file></xliff>'
    )

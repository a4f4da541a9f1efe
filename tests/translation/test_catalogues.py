"""gettext and XLIFF."""

import re
import shutil
import subprocess

import polib
import pytest

from docmt.errors import DocmtError
from tests.translation.samples import catalogue, xliff
from tests.translation.stand_in import StandIn

PLURAL = '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""'
RUSSIAN = {"X1 files": "X1 файлов", "21 files": "21 файл", "2 files": "2 файла", "5 files": "5 файлов"}


def test_only_empty_entries_are_filled_and_the_others_are_their_context(run):
    done = '# by hand\nmsgid ""\n"Open it"\nmsgstr "Öffne es"'
    empty = '#: a.c:1\n{}#| msgid "Shut"\nmsgctxt "menu"\nmsgid "Close it"\nmsgstr "{}"'.format
    rest = ['#, fuzzy\nmsgid "Go"\nmsgstr "Los"', '#~ msgid "Old"\n#~ msgstr ""', 'msgid "Stop"\nmsgstr "Halt"']
    system = StandIn(str.upper)
    system.context_sentences = 1
    output = run(catalogue(done, empty("", ""), *rest, header="Language: de\\n"), system, "po").text
    assert output == catalogue(done, empty("#, fuzzy\n", "CLOSE IT"), *rest, header="Language: de\\n")
    [request] = system.requests
    assert request.sentences == ["Open it", "Close it"] and request.translations[0].text == "Öffne es"


@pytest.mark.parametrize(
    ("flag", "source", "sent", "reply", "expected"),
    [
        ("c-format", "Put %s in %s\\n", "Put X1 in X2", "In X2 kommt X1", "In %2$s kommt %1$s\n"),
        ("c-format", "Is %-5lu at 9%%?", "Is X1 at 9%?", "Hat X1 9 %?", "Hat %-5lu 9 %%?"),
        ("python-format", "Put %(a)s in %(b)s", "Put X1 in X2", "X2 hat X1", "%(b)s hat %(a)s"),
        ("python-format", "Put %s in %d", "Put X1 in X2", "X2 hat X1", ""),
        ("python-brace-format", "Put {} in {:d}", "Put X1 in X2", "X2 {hat} X1", "{1:d} {{hat}} {0}"),
        ("no-c-format", "Save _As", "Save As", "Sichern als", "Sichern _als"),
    ],
)
def test_directives_and_accelerators(translate, flag, source, sent, reply, expected):
    output = translate(catalogue(f'#, {flag}\nmsgid "{source}"\nmsgstr ""'), "po", {sent: reply})
    assert [entry.msgstr for entry in polib.pofile(output)] == [expected]


@pytest.mark.parametrize(
    ("language", "table", "forms"),
    [
        ("de", {"One file": "Eine Datei", "X1 files": "X1 Dateien"}, ["Eine Datei", "%d Dateien"]),
        ("ja", {"X1 files": "X1 個"}, ["%d 個"]),
        ("ru", RUSSIAN, ["%d файл", "%d файла", "%d файлов"]),
    ],
)
def test_a_template_gets_the_plural_forms_of_its_language(translate, language, table, forms):
    [entry] = polib.pofile(translate(catalogue(PLURAL), "po", lambda text: table[text], target=language))
    assert list(entry.msgstr_plural.values()) == forms and entry.fuzzy


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
def test_msgfmt_accepts_the_translation(translate):
    content = catalogue(PLURAL, '#, c-format\nmsgid "\\nPut %s\\nin \\"%d\\".\\n"\nmsgstr ""')
    output = translate(content, "po", lambda text: " ".join(reversed(text.split())) + " %", target="ru")
    command = ["msgfmt", "--check", "--use-fuzzy", "--statistics", "-o", "-", "-"]
    assert subprocess.run(command, input=output.encode(), capture_output=True).returncode == 0
    assert len(polib.pofile(output).fuzzy_entries()) == 2


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ('<g id="1">', "</g>"),
        ('<bpt id="1">&lt;b&gt;</bpt>', '<ept id="1">&lt;/b&gt;</ept>'),
        ('<bx id="1"/>', '<ex id="1"/>'),
    ],
)
def test_xliff_1_keeps_inline_codes_on_their_words(translate, opening, closing):
    source = f'<source>Send <x id="2"/> the {opening}file{closing}.</source>'
    target = f'Die {opening}Datei{closing} &amp; <x id="2"/> senden.'
    target = f'<target state="needs-review-translation" state-qualifier="mt-suggestion">{target}</target>'
    done = "<source>Yes</source><target>Ja</target>"
    table = {"Send X1 the file.": "Die Datei & X1 senden.", "file": "Datei"}
    assert translate(xliff(done, f"{source}<note>n</note>"), "xliff", table) == xliff(
        done, f"{source}{target}<note>n</note>"
    )


def test_xliff_2(translate):
    file = (
        '<?xml version="1.0"?>\n<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"{}>'
        '<file id="f"><unit id="1"><segment{}><source>A <pc id="1">red</pc> <ph id="2"/></source>{}</segment></unit>'
        '<unit id="2" translate="no"><segment><source>Kept</source></segment></unit></file></xliff>\n'
    ).format
    target = '<target><ph id="2"/> in <pc id="1">rot</pc></target>'
    expected = file(' trgLang="de"', ' state="translated" subState="docmt:needs-review"', target)
    assert translate(file("", "", "<target/>"), "xliff", {"A red X1": "X1 in rot", "red": "rot"}) == expected


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("po", catalogue('msgid "a"\nwhat'), "line 5: not the syntax"),
        ("po", catalogue(header="Language: fr\\n"), "target language is fr"),
        ("po", catalogue(header="Plural-Forms: nplurals=2; plural=open(n);\\n"), "Plural-Forms is not valid"),
        ("xliff", xliff().replace('"de"', '"fr"'), "target language is fr"),
        ("xliff", "\n" + xliff("<source>"), "line 2: not well-formed"),
        ("xliff", '<!DOCTYPE xliff [<!ENTITY e SYSTEM "own.txt">]>' + xliff("<source>&e;</source>"), "entities"),
    ],
)
def test_a_bad_file_is_refused(translate, kind, content, message):
    with pytest.raises(DocmtError, match=re.escape(message)):
        translate(content, kind, str)

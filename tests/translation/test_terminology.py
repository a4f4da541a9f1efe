"""Glossaries, consistent terms and the form of address."""

import pytest
from openpyxl import Workbook

from docmt.errors import DocmtError
from docmt.translation.terminology import german, words
from docmt.translation.terminology.glossary import Glossary, Term
from docmt.translation.terminology.reading import read_glossary
from tests.translation.samples import catalogue
from tests.translation.stand_in import StandIn

TERMS = [Term("backup", "Sicherung"), Term("backup drive", "Sicherungslaufwerk"), Term("Blue Fox", "Blue Fox")]


@pytest.fixture
def glossary(tmp_path):
    (tmp_path / "terms.csv").write_text("".join(f"{source},{target}\n" for source, target in TERMS))
    return tmp_path / "terms.csv"


def by_words(**table):
    """A system that translates word by word, and copies what it does not know."""
    return StandIn(lambda text: " ".join(table.get(word, word) for word in text.split()))


@pytest.mark.parametrize(
    "content",
    [
        "key,Schlüssel\n".encode(),
        "key\tSchlüssel\r\n".encode("utf-16"),
        "Term;Translation\r\nkey;Schlüssel\r\n".encode("utf-8-sig"),
        'Our terms\n\nNote,German,English\n"a, b",Schlüssel,key\n,,lock\n,Taste,key\n'.encode(),
    ],
)
def test_a_glossary_however_it_was_saved(tmp_path, content):
    (tmp_path / "terms.csv").write_bytes(content)
    assert read_glossary(tmp_path / "terms.csv", "en", "de").terms == [("key", "Schlüssel")]


def test_a_glossary_in_a_workbook(tmp_path):
    workbook = Workbook()
    workbook.active.append(["key", "Schlüssel"])
    workbook.save(tmp_path / "terms.xlsx")
    assert read_glossary(tmp_path / "terms.xlsx", "en", "de").terms == [("key", "Schlüssel")]


@pytest.mark.parametrize("content", ["en,fr\nkey,clé\n", "", "key\nlock\n"])
def test_a_table_without_these_languages_is_refused(tmp_path, content):
    (tmp_path / "terms.csv").write_text(content)
    with pytest.raises(DocmtError, match=r"terms\.csv") as error:
        read_glossary(tmp_path / "terms.csv", "en", "de")
    assert "--columns" not in str(error.value)  # which `translate` does not have


@pytest.mark.parametrize(
    ("term", "language", "text", "found"),
    [
        ("entry", "en", "ENTRIES, an Entry and a sentry", ["ENTRIES", "Entry"]),
        ("set", "en", "The settings set sets", ["set", "sets"]),
        ("side panel", "en", "Two side-panels, no side, panel", ["side-panels"]),
        ("C++", "en", "C or c++", ["c++"]),
        ("Buch", "de", "Die Bücher", ["Bücher"]),
        ("文件", "zh", "打开文件夹", ["文件"]),
    ],
)
def test_a_term_is_found_in_any_case_and_in_its_plural(term, language, text, found):
    assert [text[one.start : one.end] for one in Glossary([Term(term, "x")], language).find(text)] == found


@pytest.mark.parametrize(
    ("text", "expected"), [("die Zellen", True), ("im Zellbereich", True), ("Kopfzelle", True), ("das Zelt", False)]
)
def test_a_translation_may_be_inflected_or_in_a_compound(text, expected):
    assert words.has_term(text, "Zelle", "de") is expected


def test_a_missing_term_is_written_into_the_source_for_the_system_to_inflect(run, glossary):
    system = by_words(Keep="Behalte", backups="Kopien", Sicherungs="Sicherungen", drive="Platte")
    result = run("Keep backups\nKeep backup drive\n", system, "lines", glossary=glossary)
    assert result.text == "Behalte Sicherungen\nBehalte Sicherungslaufwerk\n" and not result.findings
    assert system.requests[0].instructions[0] == ('Translate "backup" as "Sicherung".',)


def test_a_term_that_the_system_will_not_copy_gets_a_placeholder(run, glossary):
    system = by_words(Blue="Blauer", Fox="Fuchs", backup="Kopie", Sicherung="Kopie", Backup="Kopie", has="hat")
    content = "# Backup\n\nBlue Fox has [backup](b.md)\n"
    result = run(content, system, "markdown", glossary=glossary)
    assert result.text == "# Sicherung\n\nBlue Fox hat [Sicherung](b.md)\n" and not result.findings


def test_a_term_that_could_not_be_placed_is_reported_with_its_line(run, glossary):
    result = run("Yes\nA backup\n", StandIn(lambda _: "Eine Kopie"), "lines", glossary=glossary)
    assert [(one.line, one.problem) for one in result.findings] == [(2, "term")] and "Sicherung" in str(result.findings)


WAVERING = {
    "Open the folder.": "Öffne den Ordner.",
    "Shut the folder.": "Schließe den Ordner.",
    "Now drop the folder.": "Lösche nun die Mappe.",
    "Now drop the Ordner.": "Entferne nun den Ordner.",
    "Open the Mappe.": "Öffne die Mappe.",
    "Shut the Mappe.": "Schließe die Mappe.",
    "the folder": "die Mappe",
}


def test_a_recurring_term_takes_its_commonest_translation_and_no_other_word_changes(run):
    content = "Open the folder.\nShut the folder.\nNow drop the folder.\n\nNow drop the folder.\n"
    expected = "Öffne den Ordner.\nSchließe den Ordner.\nLösche nun den Ordner.\n\nLösche nun die Mappe.\n"
    assert run(content, StandIn(WAVERING.get), "lines", consistent=True).text == expected


def test_what_a_person_translated_decides_a_recurring_term(run):
    empty = [f'msgid "{verb} the folder."\nmsgstr ""' for verb in ("Open", "Shut")]
    content = catalogue(*empty, 'msgid "Hide the folder."\nmsgstr "Verbirg die Mappe."')
    assert run(content, StandIn(WAVERING.get), "po", consistent=True).text.count("die Mappe.") == 3


@pytest.mark.parametrize(
    ("addressed", "formal", "informal"),
    [
        (1, "Haben Sie Ihren Schlüssel?", "Hast du deinen Schlüssel?"),
        (0, "Bitte geben Sie Ihr Wort ein und warten Sie.", "Bitte gib dein Wort ein und warte."),
        (1, "Wenn Sie lesen, schalten Sie das Licht an.", "Wenn du liest, schalte das Licht an."),
        (1, "Sie können sich setzen und warten.", "Du kannst dich setzen und warten."),
        (2, "Ich helfe Ihnen, weil Sie müde waren.", "Ich helfe dir, weil du müde warst."),
        (1, "Das ist für Sie.", "Das ist für dich."),
    ],
)
def test_german_changes_its_form_of_address(addressed, formal, informal):
    assert german.to_informal(formal, addressed, opens_with_you=True) == informal
    assert german.to_formal(informal) == formal


def test_one_form_of_address_is_held_or_its_line_reported(run):
    table = {"You are here.": "Sie sind hier.", "They are here.": "Sie sind hier.", "As you?": "Wie Sie?"}
    result = run("\n".join(table), StandIn(table.get), "lines", formality="informal")
    assert result.text == "Du bist hier.\nSie sind hier.\nWie Sie?\n"
    assert [(one.line, one.problem) for one in result.findings] == [(3, "formality")]
    assert run("Open it.", StandIn(lambda _: "Öffne das."), formality="formal").text == "Öffnen Sie das.\n"


def test_formality_is_refused_in_other_languages(run):
    with pytest.raises(DocmtError, match="only in German"):
        run("Hi.", StandIn(target="fi"), formality="formal")

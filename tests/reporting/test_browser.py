"""Reading the output in report.html, in Chromium."""

import math
import random
import shutil
import tarfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

from docmt.cli.main import main
from docmt.corpus.documents import Document
from docmt.evaluation.suites.readers import Item, Suite
from tests.report_page import Panel, chromium, on_screen, write_results

MARKUP = """</script><!-- <img src=x onerror="document.title='ran'"> &amp; {{ 1 }} ${1} <mark>b</mark>"""
SOURCES = [["I see a door.", "It is shut."], ["The dog barks.", "It is old and very tired.", "Yes."], [MARKUP]]
RIGHT = [["Ich sehe eine Tür.", "Sie ist zu."], ["Der Hund bellt.", "Er ist alt und sehr müde.", "Ja."], [MARKUP]]
ALONE = [["Ich sehe eine Tür.", "Es ist zu."], ["Der Hund bellt.", "Es ist alt und so matt.", "Doch"], [MARKUP]]
CHOICES = ["Er ist zu.", "Sie ist zu.", "Es ist zu."]
ITEMS = [Item(SOURCES[0], 1, RIGHT[0][:1], CHOICES, 1, "source", -1, f"kind {n}") for n in range(4)]
ITEMS.append(Item([MARKUP] * 9, 6, [MARKUP] * 6, [MARKUP, f"{MARKUP} no"], 0, "source", -5, MARKUP))
SYSTEMS = {
    "transformer": {
        "translations": ALONE,
        "gains": [],
        "scores": [[-3, -2, -1], [-2, -1, -3], [-1, -1, -2], [-2, -1, -3], [math.nan, -1]],
    },
    "han": {
        "translations": RIGHT,
        "gains": [[0, 2.5], [0, 3, -1], [math.nan]],
        "scores": [[-2, -1, -3], [-1, -9, -3], [-1, -2, -3], [-2, -1, -3], [-1, -2]],
    },
    "copy": {"translations": SOURCES},
    MARKUP.replace("/", ""): {"translations": RIGHT},
}
# Two translations, and what is marked in each.
PAIRS = {
    "de": [
        ("ein sehr altes Haus", "ein ganz neues Haus", ["sehr altes"], ["ganz neues"]),
        ("schön , ja", "scho\u0308n, ja", [], []),
        ("gut 👩‍🔬 🇩🇪", "gut 👩‍🚀 🇩🇰", ["👩‍🔬 🇩🇪"], ["👩‍🚀 🇩🇰"]),
        ("", "etwas", [], ["etwas"]),
    ],
    "zh": [("他买了iPhone。", "她买了iPad。", ["他", "iPhone"], ["她", "iPad"]), ("𠮷田", "𠮟田", ["𠮷"], ["𠮟"])],
    "ja": [("彼はコーヒーを飲む", "彼女はコーヒーを飲んだ", ["む"], ["女", "んだ"])],
    "th": [("เขากินข้าว", "เธอกินข้าว", ["เขา"], ["เธอ"])],
    "hi": [("वह जाता है", "वह जाती है", ["जाता"], ["जाती"])],
    "fa": [("او می\u200cرود", "او می\u200cآید", ["می\u200cرود"], ["می\u200cآید"])],
    "ar": [("iPhone هاتفٌ جديد.", "iPhone هاتفٌ جديدة.", ["جديد"], ["جديدة"]), ("Copied.", "هو.", ["Copied"], ["هو"])],
}


def of_pairs(pairs):
    first, second = ([pair[side] for pair in pairs] for side in (0, 1))
    systems = {"transformer": {"translations": [first]}, "other": {"translations": [second]}}
    return [Document("1", ["Source."] * len(pairs), [second])], None, systems


def report(folder):
    with patch("docmt.reporting.html.report.learning_curves", return_value=[]):  # they take longer than all else here
        assert main(["report", str(folder)]) == 0
    return folder / "report.html"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    documents = [Document(name, s, [r]) for name, s, r in zip(("door", "dog", MARKUP), SOURCES, RIGHT, strict=True)]
    tasks = {"en-de": (documents, Suite(MARKUP, ITEMS), SYSTEMS)}
    tasks |= {f"fr-{language}": of_pairs(pairs) for language, pairs in PAIRS.items()}
    tasks["fr-en"] = of_pairs([(f"line {n}", f"line {n}{'!' * (n == 222)}") for n in range(1, 231)])
    written = report(write_results(tmp_path_factory.mktemp("results"), tasks))
    return Path(shutil.copy(written, tmp_path_factory.mktemp("alone")))


@pytest.fixture(scope="module")
def started():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on PATH (Debian: chromium, chromium-driver)")
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(started, page):
    started.get(page.as_uri())
    yield started
    assert started.get_log("browser") == []  # which has errors, and every request that the page's policy refuses


def test_a_document_is_read_with_any_two_systems(browser):
    panel = Panel(browser)
    assert [panel.column(n) for n in (2, 3, 4, 5)] == [SOURCES[0], RIGHT[0], ALONE[0], RIGHT[0]]
    assert (panel.column(4, "mark"), panel.column(5, "mark")) == (["Es"], ["Sie"])
    assert panel.find(".status").text == "The two differ in 3 of 6 sentences, and in 8% of their words."
    panel.click("[name=next]").choose(first="copy")
    assert panel.column(4) == SOURCES[1] and panel.column(5, "small") == ["gain +0.00", "gain +3.00", "gain −1.00"]
    assert panel.find(".missing").text == "copy has no model, so it has no gains for these sentences."


def test_documents_and_sentences_sort_by_difference_and_by_gain(browser):
    panel = Panel(browser).choose(sort="where the two differ")
    assert panel.column(2) == SOURCES[1]
    assert panel.choose(sort="gain from context: han").column(2) == SOURCES[0]
    assert panel.texts("[name=page] option")[0].endswith("2 sentences · 11% of words differ · mean gain +1.25")
    assert panel.choose(show="sentences").column(2)[:2] == ["It is old and very tired.", "It is shut."]
    assert panel.choose(sort="loss from context: han").column(2)[::5] == ["Yes.", MARKUP]  # the unmeasured is last
    panel.choose(show="sentences that differ", sort="where the two differ")
    assert panel.column(2) == ["Yes.", "It is old and very tired.", "It is shut."]
    assert panel.texts("option:disabled") == [f"{what} from context: transformer" for what in ("gain", "loss")]
    assert "transformer reads no context" in panel.find(".missing").text


def test_a_sentence_is_found_and_opened_in_its_long_document(browser):
    panel = Panel(browser, -1).choose(show="sentences")
    assert panel.texts("[name=page] option")[-1] == "201–230 of 230"
    panel.find("[name=find]").send_keys("222!\n")
    assert panel.column(5) == ["line 222!"]
    assert panel.click(".link").column(4) == [f"line {n}" for n in range(201, 231)]
    assert panel.texts(".chosen mark") == ["!"] and not panel.find("[name=next]").is_enabled()
    assert panel.click("[name=back]").column(5) == ["line 222!"]
    panel.find("[name=find]").send_keys("?")
    assert panel.texts("td") == ["Nothing to show."]


def test_suite_items_are_listed_by_who_gets_them_right(browser):
    panel = Panel(browser).click(".tabs label:last-of-type")
    assert panel.find(".status").text == "Of 5 items, transformer gets 2 and han gets 3 right."
    assert [text[-3:] for text in panel.texts("[name=show] option")] == ["(3)", "(1)", "(2)", "(1)", "(1)", "(5)"]
    assert panel.choose(sort="where the two differ").column(1, "small:first-of-type") == ["kind 1", "kind 0", MARKUP]
    panel.choose(show="only han right")
    assert (panel.column(4, "mark"), panel.column(5, "mark")) == (["Es", "no"], ["Sie"])
    assert panel.column(4, "small") == ["✗ wrong, margin −1.00", "✗ wrong"]
    assert panel.column(2, ".cue") == ["I see a door.", MARKUP] and panel.column(3, ".cue") == []
    assert panel.choose(show="both wrong").column(4, "small") == ["✗ tied with the reference, margin +0.00"]
    panel.choose(first="copy")
    assert panel.texts("[name=show] option") == ["han wrong (2)", "han right (3)", "all items (5)"]
    assert panel.find(".missing").text == "copy has no model, so it has no verdicts on these items."


def test_every_script_is_marked_in_whole_words_or_characters(browser):
    for index, pairs in enumerate(PAIRS.values(), 1):
        panel = Panel(browser, index)
        for side in (0, 1):
            assert panel.column(4 + side) == [pair[side] for pair in pairs if pair[side]]
            assert panel.column(4 + side, "mark") == [text for pair in pairs for text in pair[2 + side]]
    arabic = panel.root.find_elements(By.CSS_SELECTOR, "td:nth-child(4) div")
    assert [text.value_of_css_property("direction") for text in arabic] == ["rtl", "ltr"]


def test_marking_leaves_a_longest_common_subsequence(browser, tmp_path):
    @cache
    def longest(a, b):
        if not a or not b:
            return 0
        return 1 + longest(a[1:], b[1:]) if a[0] == b[0] else max(longest(a[1:], b), longest(a, b[1:]))

    chance = random.Random(0)
    pairs = [["".join(chance.choices("一二三。", k=chance.randint(1, 12))) for _ in "ab"] for _ in range(99)]
    huge = ["始" + "一二" * 1500 + "终", "始" + "二三" * 1500 + "终"]
    browser.get(report(write_results(tmp_path, {"en-zh": of_pairs([*pairs, huge])})).as_uri())
    panel = Panel(browser)
    assert list(map(list, zip(panel.column(4), panel.column(5), strict=True))) == [*pairs, huge]
    browser.execute_script("document.querySelectorAll('mark').forEach((mark) => mark.remove())")
    *common, ends = panel.column(4)
    assert [*common, ends] == panel.column(5) and ends == "始终"
    assert list(map(len, common)) == [longest(*pair) for pair in pairs]


def test_text_stays_text(browser):
    panel = Panel(browser).choose(second="<script>", show="sentences")
    assert [panel.column(n)[-1] for n in (2, 3, 4, 5)] == [panel.column(1, "bdi")[-1]] * 4 == [MARKUP] * 4
    assert f"{list(SYSTEMS)[-1]} has no model" in panel.find(".missing").text
    assert panel.choose(second="han").click(".tabs label:last-of-type").column(5)[-1] == MARKUP
    assert panel.texts(".tabs span")[-1] == f"{MARKUP} 5 items"
    assert not browser.find_elements(By.CSS_SELECTOR, "img[onerror]") and browser.title.endswith("docmt report")


def test_without_scripts_the_first_documents_are_still_there(browser):
    assert "need scripts" not in browser.find_element(By.TAG_NAME, "main").text
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        browser.refresh()
        text = browser.find_element(By.TAG_NAME, "main").text
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert "need scripts" in text and "Sie ist zu." in text and "Sort by" not in text


def test_released_results_open_and_say_what_they_lack(browser, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "releases/05d53c9.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    browser.get(report(tmp_path / "results/old").as_uri())
    panel = Panel(browser).choose(second="han")
    assert len(panel.column(2)) == len(panel.column(3)) > 0
    assert "han has no gains for these sentences. Delete probes/en-de/han/seed1 and" in panel.find(".missing").text
    assert "han has no verdicts" in panel.click(".tabs label:last-of-type").find(".missing").text


def test_hits_are_marked_counted_and_brought_onto_the_screen(browser):
    panel = Panel(browser, -1)
    panel.find("[name=find]").send_keys("LINE 19")  # 19 and 190 to 199, in the reference and in both systems
    assert panel.find("output").text == "33 hits in 11 rows, at row 1" and panel.texts(".hit") == ["line 19"] * 3
    for key, row in ((Keys.ENTER, "190"), (Keys.SHIFT + Keys.ENTER, "19"), (Keys.SHIFT + Keys.ENTER, "199")):
        panel.find("[name=find]").send_keys(key)
        assert panel.texts(".chosen a") == [row]
        assert on_screen(browser, panel.find(".chosen .hit")) and on_screen(browser, panel.find("[name=find]"))
    assert panel.click("[name=later]").texts(".chosen a") == ["19"]


def test_a_hit_is_marked_across_a_difference_and_in_either_unicode_form(browser):
    panel = Panel(browser, 1)
    assert panel.search("altes H").column(4, ".hit") == ["altes", " H"]
    assert panel.search("Schön").texts(".hit") == ["scho\u0308n", "schön", "scho\u0308n"]
    assert panel.search("(.*").find("output").text == "0 hits in 0 rows"


def test_find_covers_other_systems_and_other_candidates(browser):
    panel = Panel(browser).choose(first="copy").search("so matt")
    assert panel.texts("aside") == ["Found in transformer:Es ist alt und so matt."]
    panel.choose(first="transformer").click(".tabs label:last-of-type").search("Er ist")
    assert panel.find("output").text == "2 hits in 2 rows, at row 1, “Show” hides 2 more"
    assert panel.choose(show="all items").texts("aside .hit") == ["Er ist"] * 4


def test_a_table_is_saved_as_docmt_table_writes_it(browser, tmp_path):
    documents = [Document("1", ["Source."], [["Ziel."]])]
    systems = {name: {"translations": [["Ziel."]]} for name in ("transformer", "han")}
    folder = write_results(tmp_path / "results", {"en-de": (documents, None, systems)})
    assert main(["table", str(folder), "pgc_table1"]) == 0
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.get(report(folder).as_uri())
    assert len(browser.find_elements(By.LINK_TEXT, "LaTeX")) == 2  # the summary's too
    for label, suffix in (("LaTeX", "tex"), ("CSV", "csv"), ("Markdown", "md")):
        browser.find_element(By.ID, "pgc_table1").find_element(By.LINK_TEXT, label).click()
        saved, expected = tmp_path / f"pgc_table1.{suffix}", (folder / f"tables/pgc_table1.{suffix}").read_bytes()
        WebDriverWait(browser, 60, 0.02).until(lambda _, saved=saved: saved.exists() and saved.stat().st_size)
        assert saved.read_bytes() == expected


def test_the_address_leads_to_a_sentence(browser):
    panel = Panel(browser, -1).choose(page="1/1 · \u20681\u2069 (101")
    address = panel.root.find_element(By.LINK_TEXT, "177").get_property("href")
    browser.get("about:blank")
    browser.get(address)
    panel = Panel(browser, -1)
    assert panel.texts(".chosen div")[1] == "line 177" and on_screen(browser, panel.find(".chosen a"))


def test_reload_and_back_keep_the_view(browser):
    panel = Panel(browser).choose(first="<script>", show="sentences", sort="gain from context: han").search("ist")
    view = panel.texts("td")
    browser.find_element(By.LINK_TEXT, "Scores").click()
    browser.refresh()
    panel = Panel(browser)
    assert panel.texts("td") == view and panel.find("[name=find]").get_property("value") == "ist"
    assert panel.click(".tabs label:last-of-type").texts("td") != view
    assert panel.back().texts("td") == view
    assert len(panel.back().column(2)) == 6  # the whole search was one step
    assert panel.back().back().back().column(4) == ALONE[0]


def test_an_address_that_names_nothing_here_gives_the_first_view(browser, page):
    browser.get("about:blank")
    browser.get(f"{page.as_uri()}#task=en-de&tab=x&first=x&show=__proto__&sort=gain0&at=999&page=-1")
    assert Panel(browser).column(4) == ALONE[0]


def test_a_narrow_window_keeps_labels_and_everything_in_reach(browser, folder):
    narrow = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", narrow)
    try:
        browser.get(report(folder).as_uri())
        Panel(browser).choose(show="sentences").search("alt").click(".link")
        labels, cut_off, width = browser.execute_script("""
            document.querySelectorAll("details:not(.panel)").forEach((one) => (one.open = true));
            const cells = [...document.querySelector(".panel tbody tr").cells].slice(1);
            const clips = (n) => getComputedStyle(n).overflowX !== "visible" && n.scrollWidth > n.clientWidth + 1;
            const parts = [...document.querySelectorAll("body :not(select, input)")];
            return [
              cells.map((cell) => getComputedStyle(cell, "::before").content),
              parts.filter((one) => clips(one) && one.tabIndex < 0).map((one) => one.tagName),
              document.documentElement.scrollWidth,
            ]""")
        assert labels[:3] == ['"Source"', '"Reference"', '"transformer"'] and not cut_off and width <= 360
        table = browser.find_element(By.CSS_SELECTOR, "#context .scroll")
        table.send_keys(Keys.ARROW_RIGHT * 60)
        at_end = "return arguments[0].scrollLeft + arguments[0].clientWidth >= arguments[0].scrollWidth - 1"
        WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(at_end, table))
        assert on_screen(browser, table.find_elements(By.CSS_SELECTOR, "td.pinned")[1])
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

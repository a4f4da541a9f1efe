"""Results with given translations and verdicts, and their report in Chromium."""

import json
import os
import shutil
from contextlib import contextmanager

import yaml
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from docmt.corpus.jsonl import write_documents
from docmt.evaluation.probe_files import GAIN_COLUMNS, GAINS, ITEMS, item_records, write_items
from docmt.files import write_text
from docmt.reporting.results import COMPARISONS, RUNS, SCORES
from docmt.spreadsheets import csv_text

OFFLINE = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def write_results(folder, tasks, **tables):
    """`tasks` maps SOURCE-TARGET to its test documents, its suite or None, and its systems.

    A system has `translations` and, if it is a model, may have `gains` (a list a document) and the suite's `scores`.
    """
    runs, scores = [], []
    for task, (documents, suite, systems) in tasks.items():
        write_documents(folder / f"documents/{task}/test.jsonl", documents)
        for name, system in systems.items():
            run = {"kind": "translation", "task": task, "system": name, "seed": 1, "status": "finished"}
            runs.append(run | ({"parameters": 1e6} if "gains" in system else {}))
            scores += [(task, name, 1, "test", "bleu", 20.0, "")]
            lines = (json.dumps({"translation": texts}) + "\n" for texts in system["translations"])
            write_text(folder / f"translations/{task}/{name}/seed1/test.jsonl", "".join(lines))
            probe = folder / f"probes/{task}/{name}/seed1"
            if "gains" in system:
                gained = zip(documents, system["gains"], strict=False)
                rows = [("test", d.id, n, 9, gain) for d, gains in gained for n, gain in enumerate(gains, 1)]
                write_text(probe / GAINS, csv_text(list(GAIN_COLUMNS), rows))
            if "scores" in system:
                write_items(probe / ITEMS, item_records(suite, system["scores"]))
                scores += [(task, name, 1, suite.name, "accuracy", 50.0, "")]
    languages = {task: dict(zip(("source", "target"), task.split("-"), strict=True)) for task in tasks}
    write_text(folder / "resolved-config.yaml", yaml.safe_dump({"tasks": languages, "tables": tables}, sort_keys=False))
    write_text(folder / "runs.csv", csv_text(list(RUNS), (map(run.get, RUNS) for run in runs)))
    write_text(folder / "scores.csv", csv_text(list(SCORES), scores))
    write_text(folder / "comparisons.csv", csv_text(list(COMPARISONS), []))
    return folder


@contextmanager
def chromium():
    """Both programs are named, so Selenium downloads none."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in (*OFFLINE, "--window-size=1400,1000", *["--no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


def on_screen(browser, element):
    """Whether it is in the window, with no sticky bar over it."""
    script = """const box = arguments[0].getClientRects()[0];
        return arguments[0].contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))"""
    return browser.execute_script(script, element)


class Panel:
    """A task's panel in the open page, used as a reader uses it."""

    def __init__(self, browser, index=0):
        self.browser, self.root = browser, browser.find_elements(By.CLASS_NAME, "panel")[index]
        if not self.root.get_property("open"):
            self.find("summary").click()
        self._settle()

    def _settle(self):
        WebDriverWait(self.browser, 120, 0.02).until(lambda _: self.root.get_dom_attribute("aria-busy") == "false")
        return self

    def find(self, selector):
        return self.root.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self.find(selector).click()
        return self._settle()

    def search(self, text):
        self.find("[name=find]").clear()
        self.find("[name=find]").send_keys(text)
        return self

    def back(self):
        self.browser.execute_async_script("addEventListener('popstate', () => arguments[0]()); history.back()")
        return self._settle()

    def choose(self, **labels):
        """For each named menu, the first entry that starts so."""
        for name, label in labels.items():
            texts = self.texts(f"[name={name}] option")
            index = next(n for n, text in enumerate(texts) if text.startswith(label))
            Select(self.find(f"[name={name}]")).select_by_index(index)
            self._settle()
        return self

    def texts(self, selector):
        script = "return [...arguments[0].querySelectorAll(arguments[1])].map((node) => node.textContent)"
        return self.browser.execute_script(script, self.root, selector)

    def column(self, number, selector="div"):
        return self.texts(f"td:nth-child({number}) {selector}")

"""How quick report.html is: 3,000 real sentences and a real suite, with 15 made-up systems.

python -m benchmarks.report SOURCE.gz TARGET.gz SUITE.jsonl FOLDER

The texts have a sentence a line and a blank line between documents. The suite is for English to German.
"""

import gzip
import random
import statistics
import sys
import time
from pathlib import Path

from docmt.corpus.documents import Document
from docmt.evaluation.suites.readers import load_suite
from docmt.reporting.html.report import write_report
from docmt.reporting.results import Results
from tests.report_page import chromium, write_results

SENTENCES, SYSTEMS, REPEATS = 3000, 15, 3
ACTIONS = {
    "change a system": ("[name=second]", "selectedIndex", 7),
    "list the sentences": ("[name=show]", "value", "sentences"),
    "sort by difference": ("[name=sort]", "value", "difference"),
    "sort by gain": ("[name=sort]", "value", "gain1"),
    "turn the page": ("[name=page]", "selectedIndex", 30),
    "find": ("[name=find]", "value", "e"),
    "open the suite": (".tabs label:last-of-type input", "checked", True),
    "change a system there": ("[name=second]", "selectedIndex", 8),
}
# Each gives the milliseconds until the new rows are painted.
PAINTED = """
const wait = () => document.querySelector(".panel").ariaBusy === "false"
  ? requestAnimationFrame(() => setTimeout(() => done(performance.now() - started))) : setTimeout(wait);
wait();"""
OPEN = "const [done] = arguments, started = 0;" + PAINTED
ACT = (
    """const [selector, key, value, done] = arguments, node = document.querySelector(selector);
const started = performance.now();
node[key] = value;
for (const kind of ["input", "change"]) node.dispatchEvent(new Event(kind, { bubbles: true }));"""
    + PAINTED
)


def first_documents(source, target):
    blocks = (gzip.decompress(Path(path).read_bytes()).decode().strip().split("\n\n") for path in (source, target))
    left = SENTENCES
    for number, (sources, targets) in enumerate(zip(*blocks, strict=True), 1):
        if left > 0:
            yield Document(f"document{number}", sources.split("\n")[:left], [targets.split("\n")[:left]])
            left -= sources.count("\n") + 1


def made_up_system(documents, suite, chance):
    """The reference, with three words in ten replaced by others of their document."""
    translations = []
    for document in documents:
        words = " ".join(document.references[0]).split()
        changed = (
            [chance.choice(words) if chance.random() < 0.3 else word for word in sentence.split()]
            for sentence in document.references[0]
        )
        translations.append(list(map(" ".join, changed)))
    gains = [[chance.gauss(0.3, 1) for _ in document.source] for document in documents]
    scores = [[chance.gauss(k == item.correct, 1) for k in range(len(item.candidates))] for item in suite.items]
    return {"translations": translations, "gains": gains, "scores": scores}


def computing(browser):
    """The milliseconds that the page's thread has run, which other programs on the machine change little."""
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(1000 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def main(source, target, suite_file, folder):
    documents, suite = list(first_documents(source, target)), load_suite("suite", Path(suite_file), "en", "de")
    chance = random.Random(1)
    systems = {f"system{n}": made_up_system(documents, suite, chance) for n in range(SYSTEMS)}
    results = Results(write_results(Path(folder).resolve(), {"en-de": (documents, suite, systems)}))
    started, used = time.perf_counter(), time.process_time()
    page = write_report(results)
    print(f"write the page: {time.perf_counter() - started:.1f} s, of which {time.process_time() - used:.1f} computing")
    print(f"size: {page.stat().st_size / 1e6:.1f} MB")
    times = {name: [] for name in ("open the page", *ACTIONS)}
    with chromium() as browser:
        for _ in range(REPEATS):
            browser.get("about:blank")
            browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
            browser.get(page.as_uri())
            times["open the page"].append((browser.execute_async_script(OPEN), computing(browser)))
            browser.execute_script("document.querySelector('.panel').scrollIntoView()")
            for name, action in ACTIONS.items():
                before = computing(browser)
                times[name].append((browser.execute_async_script(ACT, *action), computing(browser) - before))
            browser.execute_cdp_cmd("Performance.disable", {})
    for name, values in times.items():
        waited, used = map(statistics.median, zip(*values, strict=True))
        print(f"{name}: {waited:.0f} ms, of which {used:.0f} computing")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Systems with their own training corpora, synthetic ones among them, from the config to trained models."""

import copy
import json
import re
from pathlib import Path

import pytest
import yaml

from docmt.errors import DocmtError
from docmt.experiment.config.baselines import baseline_for
from docmt.experiment.config.checks import load_config
from docmt.preparation.shards import read_shard
from docmt.systems.base import Translation
from docmt.systems.model import ModelSystem
from docmt.text.published import read_vocabulary
from tests.chat_server import asked_sentence, chat_server
from tests.in_process import run_in_process, stale_results

CONFIG = yaml.safe_load("""
name: x
preset: cpu
device: cpu
shards: 2
corpora:
  talks: {source: talks.en, target: talks.de}
  pairs: {source: talks.en, target: talks.de, format: sentences}
  reversed: {source: talks.de, target: talks.en}
  german: {source: german}
  english: {source: english.txt}
synthetic:
  back: {corpus: german, language: de, system: reverse}
  forward: {corpus: english, language: en, system: transformer}
languages:
  en: {monolingual: english}
tasks:
  en-de: {source: en, target: de, train: talks, suites: suite.jsonl}
  de-en: {source: de, target: en, train: reversed}
sizes:
  default: {width: 16, heads: 2, ffn: 16, encoder_layers: 1, decoder_layers: 1}
schedules:
  default: {updates: 2, batch_tokens: 32}
systems:
  transformer: {train: pairs, tasks: [en-de]}
  reverse: {model: transformer, tasks: [de-en]}
  mixed: {model: concat, train: {pairs: 2, back: 1, forward: 1}, tasks: [en-de]}
""")
MIXED = "results/x/models/en-de/mixed/seed1"
IN_SUITE = {"en": "It stands in the cellar of the house.", "de": "Sie steht im Keller des alten Hauses."}


def changed(text):
    config = copy.deepcopy(CONFIG)
    for group, entries in yaml.safe_load(text).items():
        for name, changes in entries.items():
            config[group][name] = config[group].get(name, {}) | changes
    return config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "systems: {mixed: {train: [pairs, bakc]}}",
            "systems.mixed.train: unknown corpus 'bakc'. Did you mean 'back'?",
        ),
        ("systems: {mixed: {train: {pairs: 1, back: null}}}", "a share for each"),
        ("systems: {mixed: {train: {pairs: 1, back: 0}}}", "greater than 0"),
        ("systems: {mixed: {train: [back, back]}}", "listed twice"),
        ("systems: {transformer: {train: [pairs, forward]}}", "it would need its own translations"),
        ("systems: {transformer: {start_from: mixed}}", "it would need its own translations"),
        ("tasks: {en-de: {test: pairs}}", "'pairs' is a dev or test set of en-de"),
        ("tasks: {en-de: {train: [talks, back]}}", "'back' is synthetic, so it belongs under a system's `train`"),
        ("tasks: {more: {source: de, target: en, train: reversed}}\nsystems: {reverse: {tasks: null}}", "back.task"),
        ("synthetic: {back: {system: transformer}}", "transformer runs on no task from de to en"),
        ("synthetic: {back: {system: copy}}\nsystems: {copy: {}}", "can make no new ones"),
        ("synthetic: {back: {translator: some/model}}", "give either `translator`"),
        ("synthetic: {back: {language: fr}}", "'back' is in fr, which en-de lacks"),
        ("synthetic: {back: {corpus: talks}}", "raw text in one language"),
        ("synthetic: {back: {decoding: {baem: 1}}}", "synthetic.back.decoding: unknown key 'baem'"),
    ],
)
def test_mistakes_stop_the_run_before_it_starts(text, message):
    with pytest.raises(DocmtError, match=re.escape(message)):
        load_config(changed(text))


def test_the_baseline_may_have_other_data_and_the_resolved_config_gives_the_same_systems():
    config = load_config(CONFIG)
    assert baseline_for(config, "mixed", "en-de") == "transformer"
    resolved = load_config(config.resolved())
    assert all(resolved.system(name) == config.system(name) for name in config.systems)


def test_a_synthetic_corpus_can_have_a_context_weight_of_its_own():
    assert load_config(CONFIG).system("mixed").run.context_weights == []
    config = load_config(
        changed("synthetic: {back: {context_weight: 0.9}}\nschedules: {default: {context_weight: 0.1}}")
    )
    assert config.system("mixed").run.context_weights == [0.1, 0.9, 0.1]


def documents(opening, count, kind):
    return [[f"{opening} {kind} {'x' * (number + 1)} {end}." for end in ("aa", "bb")] for number in range(count)]


def write(path, documents):
    Path(path).write_text("\n".join("\n".join(lines) + "\n" for lines in documents), encoding="utf-8")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The monolingual corpora hold all of the parallel text, from which dev and test are drawn, and a suite's."""
    monkeypatch.chdir(tmp_path)
    write("talks.en", documents("Line", 12, "talk"))
    write("talks.de", documents("Satz", 12, "talk"))
    write("english.txt", [*documents("Line", 12, "talk"), *documents("Line", 3, "own"), ["Look.", IN_SUITE["en"]]])
    Path("german").mkdir()
    for number, lines in enumerate([*documents("Satz", 12, "talk"), *documents("Satz", 3, "own"), [IN_SUITE["de"]]]):
        write(f"german/{number}.txt", [lines])
    item = {"source": [IN_SUITE["en"]], "index": 0, "candidates": ["Er steht.", IN_SUITE["de"]], "correct": 1}
    Path("suite.jsonl").write_text(json.dumps(item), encoding="utf-8")

    def translation(self, source, target, stretch):
        """Two updates teach no translation that would pass the checks."""
        text = self._trained.source_text.decode(source)
        return Translation(text.replace("Satz", "Row").replace("Line", "Reihe").upper())

    monkeypatch.setattr(ModelSystem, "_translation", translation)


def stored_text(corpus):
    blocks = (block for shard in range(2) for block in read_shard(Path(f"results/x/shards/{corpus}/raw"), shard))
    return {line for block in blocks for side in block.sides for line in side}


def test_from_monolingual_files_to_a_model(project):
    run_in_process(CONFIG, MIXED, "results/x/shards/mono/en/raw")
    assert json.loads(Path(MIXED, "run.json").read_bytes())["settings"]["shares"] == [2, 1, 1]
    assert {"Satz own x aa.", "ROW OWN X AA."} <= stored_text("en-de/with/back")
    assert {"Line own x aa.", "REIHE OWN X AA."} <= stored_text("en-de/with/forward")

    held_out = set(IN_SUITE.values())
    for split in ("dev", "test"):
        for line in Path(f"results/x/documents/en-de/{split}.jsonl").read_text(encoding="utf-8").splitlines():
            held_out.update(json.loads(line)["source"], *json.loads(line)["references"])
    assert len(held_out) == 10
    for corpus in ("en-de/with/back", "en-de/with/forward", "en-de/with/pairs", "mono/en"):
        assert not held_out & stored_text(corpus), corpus

    assert not stale_results(CONFIG, MIXED)
    assert not stale_results(CONFIG | {"shards": 3}, MIXED)
    shares = changed("systems: {mixed: {train: {pairs: 1, back: 1, forward: 1}}}")
    assert stale_results(shares, MIXED) == {"models/en-de/mixed/seed1"}
    stale = stale_results(changed("synthetic: {back: {decoding: {beam: 2}}}"), MIXED)
    assert {"synthetic/en-de/back/translated/1.jsonl", "models/en-de/mixed/seed1"} <= stale
    assert not any("forward" in place or "selected" in place or "reverse" in place for place in stale)


def test_the_report_counts_each_corpus_of_a_system_with_its_overlap_and_what_was_dropped(project):
    write("tested.en", [["Thanks.", "Line tested aa."]])
    write("tested.de", [["Danke.", "Satz tested aa."]])
    write("more.en", [["Line more aa.", "Thanks.", "Line more bb.", "long " * 300]])
    write("more.de", [["Satz more aa.", "Danke.", "Satz more bb.", "lang " * 300]])
    config = changed("tasks: {en-de: {test: tested, suites: []}}\nsystems: {mixed: {train: [talks, more, forward]}}")
    config["corpora"] |= {name: {"source": f"{name}.en", "target": f"{name}.de"} for name in ("tested", "more")}
    config |= {"gain_sentences": 0, "decoding": {"beam": 1}, "scoring": {"resamples": 10}}
    run_in_process(config, "results/x/report.html")
    page = Path("results/x/report.html").read_text(encoding="utf-8")
    assert "of the 2 sentences of en-de test, there are 1 in the corpus more." in page
    assert "Dropped from more: overlong: 1." in page
    assert "Not translated for forward, of 32 sentences: held_out: 2." in page


def test_a_published_translator_is_fetched_with_its_prompt_and_direction(project, tiny_checkpoint):
    published = {"system": None, "translator": str(tiny_checkpoint("t5")[0]), "prompt": "take the"}
    folder = Path("results/x/synthetic/en-de/back/translator")
    run_in_process(changed(json.dumps({"synthetic": {"back": published}})), str(folder))
    vocabulary = read_vocabulary(folder / "source-text")
    assert vocabulary.language == "de"
    assert "".join(vocabulary.pieces[row] for row in vocabulary.before) == "▁take▁the"


@pytest.mark.parametrize("refusal", ["I can't translate that.", "I can't help with that."])
def test_a_chat_model_back_translates_and_its_refusals_are_dropped(refusal, project, tmp_path, monkeypatch):
    def answer(body):
        sentence = asked_sentence(body)
        return refusal if sentence == "Satz own x aa." else sentence.replace("Satz", "Row").upper()

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with chat_server(answer) as server:
        config = changed("synthetic: {back: {system: chat}}")
        config["systems"]["chat"] = {"translator": {"model": "mock", "endpoint": server.url}}
        run_in_process(config, "results/x/shards/en-de/with/back/raw")
    stored = stored_text("en-de/with/back")
    assert {"Satz own xx aa.", "ROW OWN XX AA."} <= stored
    assert not {"Satz own x aa.", refusal} & stored
    config["systems"]["chat"]["translator"]["model"] = "another"
    assert "synthetic/en-de/back/translated/0.jsonl" in stale_results(config, MIXED)

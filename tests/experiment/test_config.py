import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from docmt.cli.run import snakemake_arguments
from docmt.errors import DocmtError
from docmt.experiment.config.checks import check_runs, load_config
from docmt.experiment.config.presets import SYSTEMS
from docmt.experiment.jobs.runs import runs_for
from docmt.reporting.tables.catalogue import BERT_ROWS

ROOT = Path(__file__).parents[2]
TASK = {"source": "en", "target": "de", "train": "train", "suites": ["pronoun"], "bert": "some/bert"}
BASE = {"name": "x", "corpora": {"train": {"generated": "train"}}, "tasks": {"a": TASK, "b": TASK}}


def config(text="{}"):
    return load_config(BASE | yaml.safe_load(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: [1]", "unknown key 'seed'. Did you mean 'seeds'?"),
        (
            "schedules: {default: {update: 5}}",
            "schedules.default: unknown key 'update'. Did you mean 'updates'?",
        ),
        ("schedules: {defualt: {updates: 5}}", "no system has `schedule: defualt`. Did you mean 'default'?"),
        ("sizes: {default: {width: 100}}", "sizes.default: width (100) must be a multiple"),
        ("{corpora: {c: {source: c}}, tasks: {a: {source: en, target: zh-TW, train: c}}}", "Simplified script"),
        ("systems: [transfomer]", "Did you mean 'transformer'?"),
        ("systems: [han+pcg]", "unknown pre-training 'pcg'. Did you mean 'pgc'?"),
        ("systems: {han: {options: {varient: joint}}}", "systems.han.options: unknown key 'varient'"),
        ("models: {hann: {}}", "models.hann: unknown model 'hann'. Did you mean 'han'?"),
        ("systems: {han: {size: big}}", "systems.han.size: 'big' is not under `sizes`"),
        (
            "systems: {han+pgc: {size: {width: 64}}}",
            "width is 64, but it loads pretraining.pgc, where it is 512",
        ),
        ("systems: {han: {start_from: san}, san: {start_from: han}}", "would in turn start from this system"),
        ("systems: {han+pgc: {size: {decoder_layers: 2}, schedule: {load_decoder: true}}}", "decoder_layers is 2"),
        ("tables: {pairs: [[transformer, pgc4mt]]}", "tables.pairs: unknown name 'pgc4mt'. Did you mean 'pgc4nmt'?"),
        ("systems: [bert+pgc]", "its model has a published encoder"),
        ("systems: {han: {tasks: [c]}}", "systems.han.tasks: unknown name 'c'"),
        ("systems: {mine: {model: nowhere.Model}}", "systems.mine.model: cannot import"),
    ],
)
def test_a_mistake_names_its_key_and_the_likely_fix(text, message):
    with pytest.raises(DocmtError, match=re.escape(message)):
        config(text)


def test_later_layers_change_earlier_ones():
    loaded = config(
        """
        preset: laptop
        schedules: {default: {learning_rate: 1e-4, updates: 7}, long: {updates: 9}}
        models: {han: {options: {sentences: 2, variant: encoder}}}
        systems: {han: {options: {variant: decoder}}, han+pgc: {schedule: long}}
        """
    )
    plain, pretrained = loaded.system("han").run, loaded.system("han+pgc").run
    assert plain.options == pretrained.options and (plain.options["sentences"], plain.options["variant"]) == (
        2,
        "decoder",
    )
    assert (plain.schedule.updates, pretrained.schedule.updates, plain.schedule.learning_rate) == (7, 9, 1e-4)
    assert plain.size.norm == "pre"


def test_variants_follow_changes_to_pgc_and_keep_their_own():
    loaded = config("pretraining: {pgc: {mask_ratio: 0.3, gap_ratio: 0.25}, mine: {masked_neighbours: true}}")
    noises = [loaded.pretraining_run(name)[0].noise for name in ("pgc", "pgc-dae", "mine")]
    assert [(n.mask_ratio, n.gap_ratio, n.masked_neighbours) for n in noises] == [
        (0.3, 0.25, False),
        (0.3, 0, False),
        (0.3, 0.25, True),
    ]
    assert loaded.pretraining_run("pgc-sentence")[0].model == "transformer"


def test_fine_tuning_settings_do_not_touch_a_system_that_loads_nothing():
    before, after = config(), config("schedules: {default: {frozen_share: 0.1}}")
    assert before.system("pgc4nmt").run == after.system("pgc4nmt").run
    assert before.system("pgc4nmt+pgc").run != after.system("pgc4nmt+pgc").run


def test_the_resolved_config_gives_the_same_runs():
    loaded = config("{preset: laptop, systems: {doct+pgc-dae: {schedule: {updates: 5}}, bert-doc: null}}")
    again = load_config(yaml.safe_load(yaml.safe_dump(loaded.resolved())))
    assert all(again.system(name) == loaded.system(name) for name in loaded.systems)
    assert all(again.pretraining_run(name) == loaded.pretraining_run(name) for name in loaded.variants)


def test_how_the_work_is_split_up_does_not_change_a_run():
    before, after = config(), config("schedules: {default: {accumulate: 4, save_minutes: 1}}")
    assert before.system("han").run.essentials() == after.system("han").run.essentials() == {"model": "han"}


def test_starting_from_another_system_keeps_pgc_and_warns_of_unequal_training():
    loaded = config("systems: {transformer: null, han: {start_from: transformer}}")
    assert loaded.system("han+pgc").start_from == "transformer+pgc"
    [warning] = check_runs(loaded, runs_for(loaded, ["all"]))
    assert "han gets 200,000 updates in all, but is tested against transformer, which gets 100,000" in warning


def test_a_system_that_only_a_table_needs_is_checked_too():
    loaded = config("systems: {han: {size: {width: 64}}}")
    with pytest.raises(DocmtError, match=r"han\+pgc\.size: width is 64"):
        check_runs(loaded, runs_for(loaded, ["pgc_table1"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_is_read_however_it_was_saved_and_a_repeated_key_is_refused(encoding, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("config.yaml").write_text("name: x\r\ndata_root: Köln\r\n", encoding)
    given = Path(snakemake_arguments([])[1])
    assert yaml.safe_load(given.read_text("utf-8")) == {"name": "x", "data_root": "Köln"}
    Path("config.yaml").write_text("name: x\nseeds: [1]\nname: y\n", encoding)
    with pytest.raises(DocmtError, match=r"config\.yaml, line 3: .*'name' is given twice"):
        snakemake_arguments([])


def test_runs_are_shared_between_tasks_and_tables():
    runs = runs_for(config("seeds: [1, 2]"), ["tables"])
    assert len(runs.translation) == len(set(runs.translation)) == 2 * 2 * (11 + 5 + 5 + 4 + 12)
    assert len(runs.pretraining) == 5
    assert [run.system for run in runs_for(config("systems: {han: {start_from: doct}}"), ["all"]).translation] == [
        *["han"] * 2,
        *["doct"] * 2,
    ]


def test_every_row_of_the_bert_paper_is_its_own_choice_of_switches():
    rows = {system for table in BERT_ROWS.values() for system in table}
    assert {SYSTEMS[name]["model"] for name in rows} == {"bert"}
    assert len({str(config().system(name).run.options) for name in rows}) == len(rows) == 12


@pytest.mark.parametrize("path", ["config.yaml", *sorted(f"recipes/{p.name}" for p in ROOT.glob("recipes/*.yaml"))])
def test_every_shipped_config_is_valid(path):
    assert runs_for(load_config(yaml.safe_load((ROOT / path).read_text())), ["all"]).translation


def test_the_model_in_the_docs_passes_the_shared_tests_and_is_checked_with_the_config(tmp_path, monkeypatch):
    page = (ROOT / "docs/adding-a-model.md").read_text()
    (tmp_path / "lookback.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert config(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]).system("lookback+pgc").run.options == {
        "sentences": 2
    }
    with pytest.raises(DocmtError, match="Did you mean 'sentences'"):
        config("systems: {mine: {model: lookback.Lookback, options: {sentence: 2}}}")
    monkeypatch.setenv("DOCMT_TEST_MODELS", "lookback.Lookback")
    tests = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        str(ROOT / "tests/models/test_every_model.py"),
        "-k",
        "Lookback",
    ]
    subprocess.run(tests, check=True)

"""The jobs that train and measure models. A method that returns a job takes its rule's wildcards."""

import json
from pathlib import Path
from typing import Any

from docmt.experiment.config import ON
from docmt.experiment.data_jobs import DataJobs
from docmt.experiment.data_layout import backbone_key
from docmt.experiment.job import Job, remembered
from docmt.experiment.runs import Runs, TranslationRun
from docmt.models import MODELS
from docmt.training.settings import Run


def training_settings(run: Run, seed: int) -> dict[str, Any]:
    return {**run.essentials(), "seed": seed}


class ModelJobs:
    def __init__(self, data: DataJobs) -> None:
        self.data, self.config, self.layout, self.root = data, data.config, data.layout, data.layout.root

    def _training(self, place: str, run: Run, seed: int, folders: dict[str, Job], ids: str, stores: list[Job]) -> Job:
        """How the work is split up is no setting, so changing it retrains nothing."""
        options = {
            "settings": json.dumps(run.essentials()),
            "seed": seed,
            "ids": ids,
            **{flag: job.path for flag, job in folders.items()},
            "output": f"{self.root}/{place}",
            "state": f"{self.root}/resume/{place}",
            "curves": self.layout.curves(place),
            "accumulate": run.schedule.accumulate,
            "save-minutes": run.schedule.save_minutes,
            "gpus": self.config.gpus,
        }
        command, needs = (
            ["train", *(f"--{flag}={value}" for flag, value in options.items())],
            [*folders.values(), *stores],
        )
        return Job([f"{self.root}/{place}"], command, training_settings(run, seed), needs, kind="model")

    def _monolingual(self, language: str, variant: str) -> tuple[str, Job, Job]:
        """The flag that names the text model, its job, and that of the ids."""
        if on := variant.split(ON)[1:]:
            return "backbone", self.data.fetch_backbone(*on), self.data.encode_mono_on(*on)
        return "source-text", self.data.source_text(language), self.data.encode_mono(language)

    @remembered
    def sample(self, language: str, variant: str) -> Job:
        (run, seed), (_, text, ids) = self.config.pretraining_run(variant), self._monolingual(language, variant)
        output = f"{self.root}/samples/{language}/{variant}.txt"
        options = [f"--settings={json.dumps(run.essentials())}", f"--seed={seed}", f"--output={output}"]
        command = ["sample", f"--ids={ids.path}", f"--source-text={text.path}", *options]
        return Job([output], command, training_settings(run, seed), [text, ids])

    @remembered
    def pretrain(self, language: str, variant: str) -> Job:
        (run, seed), (flag, text, ids) = self.config.pretraining_run(variant), self._monolingual(language, variant)
        return self._training(f"pretrained/{language}/{variant}", run, seed, {flag: text}, ids.path, [ids])

    @remembered
    def train(self, task: str, system: str, seed: str) -> Job:
        found, data = self.config.system(system, task), self.data
        key, source = found.backbone and backbone_key(found.backbone), "source"
        if key:
            folders = {"backbone": data.fetch_backbone(task, key)}
        else:
            source = "wordpiece" if found.run.model == "bert" else "source"
            folders = {"source-text": data.text_model(task, source), "target-text": data.target_text(task)}
            folders |= {"bert": data.fetch_bert(task)} if source == "wordpiece" else {}
        if found.pretraining:
            folders["pretrained"] = self.pretrain(self.config.tasks[task].source, found.pretraining)
        if found.start_from:
            folders["start-from"] = self.train(task, found.start_from, seed)
        stores = [data.encode(task, split, side, key) for split in ("train", "dev") for side in (source, "target")]
        place = f"models/{TranslationRun(task, system, int(seed))}"
        return self._training(place, found.run, int(seed), folders, self.layout.task_ids(task, key), stores)

    def _measure(
        self,
        folder: str,
        run: tuple[str, str, str],
        command: list[str],
        settings: dict[str, Any],
        needs: list[Job],
        **more: Any,
    ) -> Job:
        task, system, seed = run
        output = f"{self.root}/{folder}/{TranslationRun(task, system, int(seed))}"
        splits, documents = self.data.splits(task, "--references" if command[0] == "evaluate" else "--documents")
        settings = settings | {"splits": self.config.test_splits(task)}
        return Job(
            [output], [*command, *splits, f"--output={output}"], settings, [*needs, *documents], kind="measure", **more
        )

    def _running(self, task: str, system: str, seed: str) -> tuple[list[str], dict[str, Any], Job]:
        """The arguments that name a model and its search, that search, and the model's job."""
        found, model = self.config.system(system, task), self.train(task, system, seed)
        search = found.search.model_dump(mode="json", exclude_defaults=True)
        trusted = [] if found.run.model in MODELS else [f"--model-class={found.run.model}"]
        return [model.path, *trusted, f"--settings={json.dumps(search)}"], search, model

    @remembered
    def decode(self, task: str, system: str, seed: str) -> Job:
        arguments, search, model = self._running(task, system, seed)
        return self._measure(
            "translations", (task, system, seed), ["decode", *arguments], {"decoding": search}, [model]
        )

    @remembered
    def probe(self, task: str, system: str, seed: str) -> Job:
        (arguments, search, model), suites = self._running(task, system, seed), self.data.suites[task]
        sample, items = self.config.gain_sentences, self.config.items_to_generate * bool(suites)
        command = ["probe", *arguments, f"--gain-sentences={sample}", f"--generated-items={items}"]
        command += ["--suites", *(f"{suite.name}={suite.path}" for suite in suites)]
        settings: dict[str, Any] = {"gain_sentences": sample}
        settings["suites"] = [[suite.name, *(one.checksum for one in suite.downloads)] for suite in suites]
        settings |= {"generated_items": items, "decoding": search} if items else {}
        downloads = [str(file) for suite in suites if suite.downloads for file in suite.files]
        local = [file for suite in suites if not suite.downloads for file in suite.files]
        own = [file for file in local if str(file) not in self.layout.testbed_files()]
        needs = [model, *[self.data.testbed()] * (own != local)]
        return self._measure("probes", (task, system, seed), command, settings, needs, files=own, downloads=downloads)

    @remembered
    def evaluate(self, task: str, system: str, seed: str) -> Job:
        translations, text = self.decode(task, system, seed), self.data.target_text(task)
        scoring = self.config.scoring.model_dump(mode="json", exclude={"resamples"}, exclude_defaults=True)
        command = ["evaluate", f"--translations={translations.path}", f"--text-model={text.path}"]
        files = [path for path in [Path(scoring.get("function_words", ""))] if path.is_file()]
        command += [f"--settings={json.dumps(scoring)}"]
        return self._measure(
            "scores", (task, system, seed), command, {"scoring": scoring}, [translations, text], files=files
        )

    def of_runs(self, runs: Runs) -> list[Job]:
        """The models, and their scores."""
        stages = (self.train, self.evaluate, self.probe)
        own = [stage(run.task, run.system, str(run.seed)) for run in runs.translation for stage in stages]
        return [*own, *(self.pretrain(*run) for run in runs.pretraining)]

    def at(self, place: str) -> Job:
        """The job of a model, by its folder under the results."""
        kind, *names = Path(place).parts
        return self.pretrain(*names) if kind == "pretrained" else self.train(*names[:2], names[2].removeprefix("seed"))

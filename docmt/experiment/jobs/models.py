"""The jobs that train and measure models. A method that returns a job takes its rule's wildcards."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import STANDARD_METRICS
from docmt.evaluation.suites.catalogue import SuiteLocation
from docmt.experiment.config.criteria import Criterion, criterion_of
from docmt.experiment.config.schema import ON
from docmt.experiment.data_layout import backbone_key
from docmt.experiment.jobs.data import DataJobs
from docmt.experiment.jobs.given_systems import check_alignment, given_files
from docmt.experiment.jobs.job import Job, remembered
from docmt.experiment.jobs.runs import Runs, TranslationRun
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
        if found.is_given:
            raise DocmtError(f"systems.{system}: docmt does not train it, so it has no model.")
        if found.shared_model:
            return self.train(task, found.shared_model, seed)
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
        job = self._training(place, found.run, int(seed), folders, self.layout.task_ids(task, key), stores)
        criterion = criterion_of(self.config, system, task)
        return self._judged(job, task, criterion) if criterion else job

    def _judged(self, job: Job, task: str, criterion: Criterion) -> Job:
        """A training whose checkpoint is chosen by something other than the loss."""
        scoring: dict[str, Any] = {}
        if criterion.suite:
            suite = next(suite for suite in self.data.suites[task] if suite.name == criterion.suite)
            (needs, files, _), judging = self._suite_inputs([suite]), {"suite": str(suite.path)}
        else:
            (scoring, files), needs = self._scoring(criterion.metric), [self.data.documents(task, "dev")]
            judging = {"dev": needs[0].path}
        tokenized = "dev" in self.config.pretokenized_splits(task)
        command = [*job.command, f"--judging={json.dumps({**judging, 'scoring': scoring, 'tokenized': tokenized})}"]
        settings = {**job.settings, "scoring": scoring}
        return replace(job, command=command, settings=settings, needs=[*job.needs, *needs], files=files)

    def _suite_inputs(self, suites: list[SuiteLocation]) -> tuple[list[Job], list[Path], list[str]]:
        """The jobs, the user's files and the downloads that hold them."""
        downloads = [str(file) for suite in suites if suite.downloads for file in suite.files]
        local = [file for suite in suites if not suite.downloads for file in suite.files]
        own = [file for file in local if str(file) not in self.layout.testbed_files()]
        return [self.data.testbed()] * (own != local), own, downloads

    def _scoring(self, metric: str | None = None) -> tuple[dict[str, Any], list[Path]]:
        """The settings and files that decide an added metric, or else the standard ones."""
        scoring = self.config.scoring
        if metric and metric not in STANDARD_METRICS:
            own = scoring.metrics[metric].model_dump(mode="json", exclude_defaults=True)
            return {"metrics": {metric: own}}, scoring.added(metric).files()
        settings = scoring.model_dump(mode="json", exclude={"resamples", "metrics"}, exclude_defaults=True)
        return settings, [path for path in [Path(settings.get("function_words", ""))] if path.is_file()]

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
        splits, documents = self.data.splits(task, given_files(self.config, system, task))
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
    def import_translations(self, task: str, system: str, seed: str) -> Job:
        config, given = self.config, given_files(self.config, system, task)
        described = {split: file.model_dump(mode="json", exclude_defaults=True) for split, file in given.items()}
        command = ["import-translations", f"--translations={json.dumps(described, ensure_ascii=False)}"]
        command += [f"--target-language={config.tasks[task].target}", f"--data-root={config.data_root}"]
        # Files are known by their content. Only a member of an archive needs its name too.
        settings = {split: one | {"file": one["file"].partition("::")[2]} for split, one in described.items()}
        files = [path for file in given.values() for path in file.spec.local_files(config.data_root, config.downloads)]
        check = partial(check_alignment, self.data, system, task)
        run = (task, system, seed)
        return self._measure("translations", run, command, {"translations": settings}, [], files=files, check=check)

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
        (needs, own, downloads), run = self._suite_inputs(suites), (task, system, seed)
        return self._measure("probes", run, command, settings, [model, *needs], files=own, downloads=downloads)

    @remembered
    def evaluate(self, task: str, system: str, seed: str, metric: str | None = None) -> Job:
        """Each added metric has a job of its own, since one may take long, and adding another should not repeat it."""
        origin = self.import_translations if self.config.system(system, task).is_given else self.decode
        translations, text, (scoring, files) = (
            origin(task, system, seed),
            self.data.target_text(task),
            self._scoring(metric),
        )
        command = ["evaluate", f"--translations={translations.path}", f"--text-model={text.path}"]
        command += [f"--settings={json.dumps(scoring)}", *(["--metrics", metric] if metric else [])]
        folder, run = f"metrics/{metric}" if metric else "scores", (task, system, seed)
        return self._measure(folder, run, command, {"scoring": scoring}, [translations, text], files=files)

    def _of_run(self, task: str, system: str, seed: str) -> list[Job]:
        scores = [self.evaluate(task, system, seed, metric) for metric in (None, *self.config.scoring.added_names)]
        if self.config.system(system, task).is_given:
            return [self.import_translations(task, system, seed), *scores]
        return [self.train(task, system, seed), *scores, self.probe(task, system, seed)]

    def of_runs(self, runs: Runs) -> list[Job]:
        """The models, and their scores."""
        own = [job for run in runs.translation for job in self._of_run(run.task, run.system, str(run.seed))]
        return [*own, *(self.pretrain(*run) for run in runs.pretraining)]

    def at(self, place: str) -> Job:
        """The job of a model, by its folder under the results."""
        kind, *names = Path(place).parts
        if kind == "pretrained":
            return self.pretrain(*names)
        task, system, seed = names
        return self.train(task, system, seed.removeprefix("seed"))

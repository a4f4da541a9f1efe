"""The whole config, and the settings of each run that it implies."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from docmt.corpus.download import Download
from docmt.decoding.settings import Search
from docmt.errors import DocmtError, suggest
from docmt.evaluation.settings import Scoring
from docmt.evaluation.suites.catalogue import SuiteLocation, locate_suite
from docmt.experiment.config.data import DataConfig
from docmt.experiment.config.presets import PRESETS, PRETRAINING, SYSTEMS, Overrides
from docmt.experiment.config.sweeps import Point, as_layer, sweep_points, training_values
from docmt.experiment.config.synthetic import context_weights
from docmt.experiment.config.systems import Pretraining, ResolvedSystem, Seeds, SystemConfig
from docmt.experiment.data_layout import backbone_key
from docmt.models import has_published_encoder, options_class
from docmt.nn.size import OPEN_KEYS, Size
from docmt.reporting.tables.catalogue import TableSettings
from docmt.settings import Name, by_name, differences, validate
from docmt.text.base import TextKind
from docmt.training.settings import FINE_TUNING, Noise, Run, Schedule

ON = "@"  # VARIANT@TASK@KEY names a pre-training on one of a task's backbones
COPY = "copy"  # the system whose translation is the source


def _layer(point: Point, parent: str) -> SystemConfig:
    return validate(SystemConfig, as_layer(point.values), f"systems.{parent}.sweep")


class Config(DataConfig):
    preset: Literal["paper", "laptop", "cpu", "cpu-add", "gpu", "gpu-add"] = "paper"
    text: TextKind | None = None  # None: the preset's
    sizes: dict[Name, Overrides] = Field(default_factory=dict)
    schedules: dict[Name, Overrides] = Field(default_factory=dict)
    pretraining: dict[Name, Pretraining] = Field(default_factory=dict)
    models: dict[str, SystemConfig] = Field(default_factory=dict)
    systems: Annotated[dict[Name, SystemConfig], BeforeValidator(by_name), Field(min_length=1)] = Field(
        default=["transformer", "pgc4nmt", "pgc4nmt+pgc"], validate_default=True
    )
    seeds: Seeds = Field(default=[1])
    decoding: Search = Search()
    scoring: Scoring = Scoring()
    gain_sentences: NonNegativeInt = 500
    generated_items: NonNegativeInt | None = None  # None: the preset's
    tables: TableSettings = TableSettings()
    device: Literal["auto", "cpu", "cuda"] = "auto"
    gpus: PositiveInt = 1
    threads: PositiveInt = 1

    @property
    def text_kind(self) -> TextKind:
        return self.text or PRESETS[self.preset]["top"]["text"]

    @property
    def items_to_generate(self) -> int:
        return PRESETS[self.preset]["top"]["generated_items"] if self.generated_items is None else self.generated_items

    def _changes(self, group: Literal["sizes", "schedules"], choice: str | Overrides, key: str) -> Overrides:
        named = {"default": {}, **getattr(self, group)}
        if isinstance(choice, str) and choice not in named:
            raise DocmtError(f"{key}: {choice!r} is not under `{group}`. {suggest(choice, named)}")
        return named[choice] if isinstance(choice, str) else choice

    def _size(
        self,
        layers: Mapping[str, SystemConfig | Pretraining],
        on_backbone: bool = False,
        on_sentence_model: bool = False,
    ) -> Size:
        """Merge the layers' sizes. On a backbone only OPEN_KEYS count, since the checkpoint sets the rest."""
        preset = PRESETS[self.preset]
        values = preset["size"] | (preset.get("on a sentence model", {}) if on_sentence_model else {})
        values = (preset["backbone size"] if on_backbone else values) | self.sizes.get("default", {})
        values = {key: value for key, value in values.items() if key in OPEN_KEYS or not on_backbone}
        size = validate(Size, values, "sizes.default")
        for key, layer in layers.items():
            changes = self._changes("sizes", layer.size, f"{key}.size")
            if on_backbone and (settled := [k for k in changes if k in Size.model_fields and k not in OPEN_KEYS]):
                raise DocmtError(f"{key}.size: the backbone sets {settled[0]}. You can set {', '.join(OPEN_KEYS)}.")
            values = values | changes
            size = validate(Size, values, f"{key}.size")
        return size

    def _schedule(
        self, base: str, layers: Mapping[str, SystemConfig | Pretraining], on_backbone: bool = False
    ) -> Schedule:
        values = PRESETS[self.preset]["backbone" if on_backbone else base] | self.schedules.get(base, {})
        schedule = validate(Schedule, values, f"schedules.{base}")
        for key, layer in layers.items():
            values = values | self._changes("schedules", layer.schedule, f"{key}.schedule")
            schedule = validate(Schedule, values, f"{key}.schedule")
        return schedule

    @property
    def variants(self) -> list[str]:
        return list(PRETRAINING | self.pretraining)

    def pretraining_run(self, variant: str) -> tuple[Run, int]:
        """A pre-training variant's settings and seed. Every variant starts from `pgc`, as the user has changed that."""
        variant, on, _ = variant.partition(ON)
        layers = {
            f"pretraining.{name}": self.pretraining[name] for name in ("pgc", variant) if name in self.pretraining
        }
        own = [self.pretraining.get(name, Pretraining()).model_dump(exclude_unset=True) for name in ("pgc", variant)]
        merged = Pretraining(**own[0] | PRETRAINING.get(variant, {}) | own[1])
        options_class(merged.model)
        noise = Noise(**{key: getattr(merged, key) for key in Noise.model_fields})
        size, schedule = self._size(layers, bool(on)), self._schedule("pretraining", layers, bool(on))
        return Run(model=merged.model, size=size, schedule=schedule, noise=noise), merged.seed

    def sweep(self, name: str) -> dict[str, Point]:
        """The points of a system's sweep, by their names. NAME+pgc inherits the sweep of NAME."""
        base, plus, variant = name.partition("+")
        owners = [key for key in (name, base) if key in self.systems and "sweep" in self.systems[key].model_fields_set]
        points = sweep_points(base, self.systems[owners[0]].sweep, f"systems.{owners[0]}.sweep") if owners else []
        return {point.name + plus + variant: point for point in points}

    @property
    def sweeps(self) -> dict[str, dict[str, Point]]:
        return {name: points for name in self.systems if (points := self.sweep(name))}

    @property
    def system_names(self) -> list[str]:
        """The systems that the default target runs, with each sweep expanded."""
        return [point for name in self.systems for point in self.sweep(name) or [name]]

    @property
    def given_names(self) -> list[str]:
        return [name for name in (*self.systems, *self.tables.systems) if self._given(name)]

    def _point(self, base: str) -> Point | None:
        """The sweep point with this name. That may be the shared training of points that differ only in decoding."""
        parents = (
            [] if base in self.systems else [n for n in self.systems if base.startswith(n.partition("+")[0] + "-")]
        )
        for point in (point for name in parents for point in self.sweep(name).values()):
            if base in (point.name, point.trained_as):
                return point if base == point.name else point._replace(name=base, values=training_values(point.values))
        return None

    def layers(self) -> dict[str, SystemConfig]:
        """Every layer that the user wrote, by its key."""
        found = {
            f"{group}.{name}": one for group in ("models", "systems") for name, one in getattr(self, group).items()
        }
        for name, points in self.sweeps.items():
            found |= {f"systems.{key}": _layer(point, name) for key, point in points.items()}
        return found

    def _given(self, name: str) -> ResolvedSystem | None:
        """The system, if docmt does not train it: `copy`, or one with `translations` or a `translator`."""
        base = name.partition("+")[0]
        own = self.systems.get(name) or self.systems.get(base, SystemConfig())
        if not (own.translations or own.translator) and (
            base != COPY or own.model or self.systems.get(base, own).model
        ):
            return None
        if name != base:
            raise DocmtError(f"systems.{name}: docmt does not train it, so it cannot have a `+` in its name.")
        own_keys = ("translator", "decoding") if own.translator else ("translations",)
        if unused := sorted(own.model_fields_set - {"baseline", "tasks", *own_keys}):
            raise DocmtError(f"systems.{name}: docmt does not train it, so `{unused[0]}` does not apply.")
        places = [place.rpartition("/")[0] for place in own.translations or {}]
        tasks = own.tasks or [task for task in self.tasks if task in places] or list(self.tasks)
        run = Run(model="", schedule=Schedule(updates=0))
        found = ResolvedSystem(run, None, None, [1], tasks, baseline=own.baseline, translations=own.translations or {})
        if not own.translator:
            return found
        search = validate(Search, self.decoding.model_dump() | own.decoding, f"systems.{name}.decoding")
        return replace(found, translator=own.translator, search=search)

    def system(self, name: str, task: str | None = None, later: tuple[str, ...] = ()) -> ResolvedSystem:
        """Resolve a configured or built-in system or a sweep point. `task` may give it a backbone.

        `later` are the systems that start from it, and are being resolved too.
        """
        base, plus, variant = name.partition("+")
        if point := self._point(base):
            parent = point.parent + plus + variant
            found = self._trained(parent, task, {f"systems.{parent}.sweep": _layer(point, parent)}, later)
            return found if point.trained_as == base else replace(found, shared_model=point.trained_as + plus + variant)
        return self._given(name) or self._trained(name, task, {}, later)

    def _suits_added_context(self, origin: str | None, task: str | None, later: tuple[str, ...]) -> bool:
        """Whether `origin` is a sentence model, or adds its own context. The checks report a cycle or a wrong name."""
        if not origin or origin in later or len(set(later)) < len(later):
            return False
        try:
            run = self.system(origin, task, later).run
        except DocmtError:
            return False
        return run.model == "transformer" or run.size.adds_context

    def _trained(
        self, name: str, task: str | None, swept: dict[str, SystemConfig], later: tuple[str, ...]
    ) -> ResolvedSystem:
        base, plus, variant = name.partition("+")
        if plus and variant not in self.variants:
            raise DocmtError(f"systems.{name}: unknown pre-training {variant!r}. {suggest(variant, self.variants)}")
        own = {f"systems.{key}": self.systems[key] for key in (base, name) if key in self.systems} | swept
        built_in = SystemConfig(**SYSTEMS.get(base, {}))
        model = next((layer.model for layer in [*reversed(own.values()), built_in] if layer.model), None)
        if model is None:
            hint = suggest(base, [*SYSTEMS, COPY])
            raise DocmtError(f"systems.{name}: not a built-in system, and it sets no `model`. {hint}")
        shared = {f"models.{model}": self.models[model]} if model in self.models else {}
        layers = {**shared, f"built-in {base}": built_in, **own}

        try:
            kind = options_class(model)
        except DocmtError as error:
            raise DocmtError(f"systems.{name}.model: {error}") from None
        options: Overrides = {}
        for key, layer in layers.items():
            options |= layer.options
            validate(kind, options, f"{key}.options")

        def last(field: str, default: Any = None) -> Any:
            given = [getattr(layer, field) for layer in layers.values() if field in layer.model_fields_set]
            return given[-1] if given else default

        has_encoder = has_published_encoder(model)
        backbone = last("backbone", self.tasks[task].backbone if task and not has_encoder else None)
        search = self.decoding
        for key, layer in layers.items():
            search = validate(Search, search.model_dump() | layer.decoding, f"{key}.decoding")
        schedule = self._schedule("default", layers, bool(backbone))
        if not (plus or backbone or last("start_from") or has_encoder):
            # It loads no weights, so the fine-tuning keys must not make it train again.
            schedule = Schedule(**schedule.model_dump(exclude=FINE_TUNING))
        options = validate(kind, options, name).model_dump(mode="json", exclude_defaults=True)
        corpora = last("train") or {}
        shares = list(filter(None, corpora.values())) if len(corpora) > 1 else []
        origin = last("start_from")
        on_sentence_model = model != "transformer" and self._suits_added_context(origin, task, (*later, name))
        size = self._size(layers, bool(backbone), on_sentence_model)
        weights = context_weights(corpora, self.synthetic, schedule.context_weight)
        run = Run(model=model, options=options, size=size, schedule=schedule, shares=shares, context_weights=weights)
        seeds = list(dict.fromkeys(last("seeds") or self.seeds))
        if plus and origin and "+" not in origin and not (name in self.systems and self.systems[name].start_from):
            origin += f"+{variant}"  # the plain system's encoder would replace the pre-trained one
        if plus and backbone and task:
            variant = ON.join([variant, task, backbone_key(backbone)])
        baseline = self.systems[name].baseline if plus and name in self.systems else None if plus else last("baseline")
        tasks = last("tasks") or list(self.tasks)
        return ResolvedSystem(
            run, variant or None, origin, seeds, tasks, backbone, baseline, search, corpora=tuple(corpora)
        )

    def own_corpora(self) -> list[str]:
        names = dict.fromkeys(name for layer in self.layers().values() for name in layer.train or {})
        return [name for name in names if name in self.corpora or name in self.synthetic]

    def backbones(self) -> dict[str, str]:
        """The name of each backbone, by the key that sets it."""
        owners: dict[str, Any] = {**{f"tasks.{name}": task for name, task in self.tasks.items()}, **self.layers()}
        return {f"{key}.backbone": owner.backbone for key, owner in owners.items() if owner.backbone}

    def wanted_downloads(self) -> list[Download]:
        """The downloads of the corpora, and of the suites that have no local copy."""
        suites = (suite for task in self.tasks for suite in self.suites(task))
        return [*self.corpus_downloads(), *(download for suite in suites for download in suite.downloads)]

    def suites(self, task: str) -> list[SuiteLocation]:
        settings, testbed = self.tasks[task], Path(self.data_layout.testbed())
        beside = self.data_root / ".." / "suites"
        return [
            locate_suite(
                name,
                settings.source,
                settings.target,
                data_root=self.data_root,
                suites_root=self.suites_root or (beside if beside.is_dir() else None),
                testbed=testbed,
                cache=self.downloads,
            )
            for name in settings.suites
        ]

    def resolved(self) -> dict[str, Any]:
        """The config with every default filled in. It is itself a config that gives the same runs."""
        content = self.model_dump(mode="json")
        content["models"] = {name: m.model_dump(mode="json", exclude_unset=True) for name, m in self.models.items()}
        content["pretraining"] = {
            name: variant.model_dump(mode="json", exclude_unset=True) for name, variant in self.pretraining.items()
        }
        if not self.backbones():  # whose systems have other defaults, which these would replace
            varying = {"blocks", *differences(self._size({}).model_dump(), self._size({}, False, True).model_dump())}
            content["sizes"]["default"] = self._size({}).model_dump(mode="json", exclude=varying)
            for name in ("default", "pretraining"):
                content["schedules"][name] = self._schedule(name, {}).model_dump(mode="json")
        content["systems"] = {name: s.model_dump(mode="json", exclude_unset=True) for name, s in self.systems.items()}
        return content

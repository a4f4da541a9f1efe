"""The settings of one training run. Imports no torch, since the config holds these."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from docmt.evaluation.settings import Scoring
from docmt.nn.size import Size
from docmt.settings import Settings

Fraction = Annotated[float, Field(ge=0, lt=1)]
FINE_TUNING = {
    "frozen_share",
    "freeze",
    "restart",
    "unfrozen_rate",
    "loaded_rate",
    "load_decoder",
    "relative_rate",
    "train_embeddings",
}  # these have no effect unless weights are loaded
LOGISTICS = {"accumulate", "save_minutes"}  # these do not change the result
BY_LOSS = "loss"


class Schedule(Settings):
    """How long and how to train. The defaults are those of Vaswani et al. (2017)."""

    updates: NonNegativeInt = 100_000  # of both fine-tuning stages together; 0 keeps what was loaded
    batch_tokens: PositiveInt = 4096  # target tokens of one update, on average, over all GPUs
    accumulate: PositiveInt = 1  # passes that each GPU splits its share of an update into
    precision: Literal["auto", "bf16", "fp32"] = "auto"

    optimizer: Literal["adam", "muon"] = "adam"
    learning_rate: PositiveFloat | None = None  # Adam's peak; None means (width · warmup)^-½
    muon_rate: PositiveFloat = 8e-3  # the peak for the layers' matrices under Muon
    warmup: NonNegativeInt | Fraction = 4000  # updates, or a share of them
    decay: Literal["inverse_sqrt", "linear"] = "inverse_sqrt"
    betas: tuple[Fraction, Fraction] = (0.9, 0.98)
    weight_decay: NonNegativeFloat = 0.0
    clip: PositiveFloat | None = None
    label_smoothing: Fraction = 0.1

    validate_every: PositiveInt = 2000
    select_by: str = BY_LOSS  # the best checkpoint is chosen by the loss, a metric on dev, or a suite
    patience: PositiveInt | None = 10  # validations without a new best that end a stage
    average: PositiveInt = 5  # the last checkpoints, whose mean is kept if it beats the best one
    save_minutes: NonNegativeFloat = 15.0

    frozen_share: float = Field(default=0.8, ge=0, le=1)  # the share of updates with loaded weights frozen
    freeze: Literal["pgc", "loaded"] = "pgc"  # `loaded` also freezes what came from any other checkpoint
    restart: bool = True  # stage 2 begins a new optimiser and warm-up
    unfrozen_rate: PositiveFloat = 0.3  # multiplies the rates in a restarted stage 2
    loaded_rate: PositiveFloat = 1.0  # multiplies the rates of loaded weights
    load_decoder: bool = False  # also start the decoder from PGC's, which the paper throws away
    relative_rate: bool = False  # multiplies the rate of each of a backbone's tensors by its root mean square
    train_embeddings: bool = True  # false leaves loaded ones as they are

    # Beside documents, sentence pairs are joined at random into documents of this many. 1 leaves them without context.
    join_pairs: PositiveInt = 10

    # Ways to make the few sentences that need their context count.
    word_dropout: Fraction = 0.0  # of source tokens, which are masked
    split_sentences: float = Field(default=0.0, ge=0, le=1)  # the share of long pairs that become two halves
    context_weight: Fraction = 0.0  # how far the loss is weighed by each token's need of context
    context_sampling: Fraction = 0.0  # the share of the tokens that come in short windows, drawn by that need


class Noise(Settings):
    """How PGC makes an instance of a document."""

    gap_ratio: float = Field(default=0.2, ge=0, le=0.5)
    mask_ratio: float = Field(default=0.15, gt=0, le=1)
    masked_neighbours: bool = False  # gap rows show the corrupted neighbours, not the clean ones


class ValidationSettings(Settings):
    """What a `select_by` other than the loss is measured on."""

    dev: Path | None = None  # documents, for a metric
    tokenized: bool = False
    scoring: Scoring = Scoring()
    suite: Path | None = None


class Run(Settings):
    """A model and how it is trained."""

    model: str = "transformer"
    options: dict[str, Any] = Field(default_factory=dict)
    size: Size = Size()
    schedule: Schedule = Schedule()
    noise: Noise | None = None  # given for pre-training, absent for translation
    shares: list[PositiveFloat] = Field(default_factory=list)  # of the training corpora; without any, by their sizes
    context_weights: list[Fraction] = Field(default_factory=list)  # of those corpora, in place of the schedule's

    def essentials(self) -> dict[str, Any]:
        """The settings that decide the result. Defaults are left out, so that a new key changes no earlier run."""
        content = self.model_dump(mode="json", exclude={"schedule": LOGISTICS}, exclude_defaults=True)
        return {key: value for key, value in content.items() if value or key == "noise"}

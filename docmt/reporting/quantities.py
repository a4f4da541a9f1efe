"""How each measured number is headed and shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from docmt.reporting.tables.table import duration, millions, number


@dataclass(frozen=True)
class Quantity:
    heading: str
    show: Callable[[float], str] = number
    is_score: bool = True  # a score is shown with its deviation over seeds, and the best in bold
    sign: int = 1  # -1 where lower is better


QUANTITIES = {
    "bleu": Quantity("Paper BLEU"),
    "sacrebleu": Quantity("Standard BLEU"),
    "meteor": Quantity("Meteor"),
    "chrf": Quantity("chrF"),
    "dbleu": Quantity("d-BLEU"),
    "gain_alone": Quantity("Gain alone", partial(number, digits=3)),
    "gain_swapped": Quantity("Gain swapped", partial(number, digits=3)),
    "gate_share": Quantity("Gate", is_score=False),
    "dev_loss": Quantity("Loss", partial(number, digits=3), is_score=False),
    "accuracy": Quantity("Accuracy", partial(number, digits=1)),
    "generated": Quantity("Generated", partial(number, digits=1)),
    "own_context": Quantity("Own context", partial(number, digits=1)),
    "parameters": Quantity("Parameters", millions, is_score=False),
    "updates": Quantity("Updates", partial(number, digits=0), is_score=False),
    "target_tokens": Quantity("Tokens", millions, is_score=False),
    "epochs": Quantity("Epochs", partial(number, digits=1), is_score=False),
    "seconds": Quantity("Training", duration, is_score=False),
    "sentences_per_second": Quantity("Sentences/s", partial(number, digits=1), is_score=False),
    "encoder_layers": Quantity("Layers", partial(number, digits=0), is_score=False),
}
# Also in the tidy files, but never a column
UNSHOWN = (
    *("chance", "ties", "ceiling", "undecided", "tokens_per_second"),
    *("generated_low", "generated_high", "own_context_low", "own_context_high"),
)

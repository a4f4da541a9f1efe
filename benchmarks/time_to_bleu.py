"""How long docmt and Eole train a tiny Europarl model, each with its own best recipe, to reach one dev BLEU.

    python benchmarks/time_to_bleu.py --json

Eole's run sets the BLEU. Both rates decay to zero, so a longer run is a new run: ours takes the `--updates` in turn,
and the first that reaches that BLEU counts. Only updates are timed. The search is greedy.
"""

import argparse
import json
import sys
import tempfile
import time
from itertools import chain, count, islice
from pathlib import Path

from harness import Figures, alternate, find_corpus, isolated, parser_for, peer_python, ratios_of, report
from peers import eole_training
from sacrebleu import corpus_bleu
from workload import Text, add_arguments, build, real_text, set_up

from docmt.corpus.lines import read_lines
from docmt.decoding.documents import translate_ids
from docmt.decoding.settings import Search
from docmt.experiment.config.presets import PRESETS
from docmt.models.batches import TranslationExamples, units_of
from docmt.nn.device import uses_bf16
from docmt.nn.size import Size
from docmt.training.data.examples import Shuffled
from docmt.training.optimizer import Optimizer, rate_share
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Schedule

SIZE = Size(width=128, heads=4, ffn=512, encoder_layers=2, decoder_layers=2, norm="pre", rotary=True, dropout=0)
VOCABULARY = 4000
OURS = PRESETS["cpu"]["default"]
EOLE = {
    "batch_tokens": 1024,
    "positions": "Rotary",
    "train_steps": 1200,
    "warmup_steps": 120,
    "param_init_method": "normal",
    "param_init": 0.05,
    "optim": "adamw",
    "adam_beta2": 0.98,
    "weight_decay": 0.01,
    "learning_rate": 3e-3,
    "decay_method": "cosine",
    "max_grad_norm": 1,
}
Ids = list[list[int]]


def train_ours(text: Text, dev: Ids, updates: int, arguments: argparse.Namespace) -> tuple[Ids, float]:
    schedule = Schedule(**OURS | arguments.ours, precision=arguments.precision)
    model = build("transformer", SIZE, text.vocabulary, arguments).train()
    examples = TranslationExamples(model, text.source, text.target, units_of(model, text.source))
    gradients, epochs = Gradients(model, schedule, ProcessGroup()), Shuffled(examples, schedule.batch_tokens, seed=0)
    optimizer = Optimizer(model, schedule, (), uses_bf16(model.device, schedule.precision))
    start = time.perf_counter()
    for step, units in enumerate(islice(chain.from_iterable(epochs[epoch] for epoch in count()), updates), 1):
        gradients.accumulate(examples, units, epochs.sizes[units], 0)
        share = rate_share(schedule, step, updates)
        optimizer.step(share * schedule.learning_rate, share * schedule.muon_rate)
    seconds = time.perf_counter() - start
    return translate_ids(model.eval(), [dev], Search(beam=1, precision="fp32"))[0], seconds


def main() -> None:
    parser = parser_for(__doc__)
    add_arguments(parser)
    parser.add_argument("--dev-source", type=Path, default=find_corpus("europarl-fr-en/dev.en.gz"))
    parser.add_argument("--dev-target", type=Path, default=find_corpus("europarl-fr-en/dev.fr.gz"))
    parser.add_argument("--sentences", type=int, default=400, help="of dev")
    parser.add_argument("--updates", type=int, nargs="+", default=[250, 300, 400, 600])
    parser.add_argument("--ours", type=json.loads, default={}, help="JSON: changes to our schedule")
    parser.add_argument("--eole", type=json.loads, default={}, help="JSON: changes to Eole's settings")
    parser.set_defaults(rounds=1, documents=900, device="cpu")
    arguments = parser.parse_args()
    if arguments.random_text:
        sys.exit("BLEU needs real text.")
    setting, (ids, text_model) = set_up(arguments), real_text(arguments, VOCABULARY)
    sides = (filter(str.strip, read_lines(path)) for path in (arguments.dev_source, arguments.dev_target))
    sources, references = (list(islice(side, arguments.sentences)) for side in sides)
    dev, goals = [text_model.encode(line) for line in sources], []

    def bleu(outputs: Ids) -> float:
        known = ([index for index in each if index < len(text_model)] for each in outputs)
        return corpus_bleu([text_model.decode(each) for each in known], [references]).score

    def eole() -> Figures:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "eole")
            eole_training.write_task(folder, ids, SIZE, precision=setting["precision"], **EOLE | arguments.eole)
            tokens, seconds, _ = eole_training.train(peer_python(), folder, arguments.threads)
            goals.append(bleu(eole_training.translate(peer_python(), folder, dev, arguments.threads)))
        return {"seconds": seconds, "bleu": goals[-1], "tokens": tokens}

    def ours() -> Figures:
        for updates in arguments.updates:
            outputs, seconds = isolated(train_ours, ids, dev, updates, arguments)
            if (reached := bleu(outputs)) >= goals[-1]:
                return {"seconds": seconds, "bleu": reached, "updates": updates}
            print(f"{updates} updates, {seconds:.0f} s: BLEU {reached:.2f}", file=sys.stderr)
        sys.exit(f"No run reached Eole's BLEU of {goals[-1]:.2f}. Give more --updates.")

    summary = alternate({"eole": eole, "docmt": ours}, arguments.rounds)
    report(arguments, summary, ratios_of(summary, "seconds", {"time_to_bleu": (["eole"], ["docmt"])}), setting)


if __name__ == "__main__":
    main()

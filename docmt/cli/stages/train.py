"""`docmt train`: pre-train or train one model."""

import argparse
import os
from dataclasses import fields
from functools import partial
from pathlib import Path

from docmt.cli.arguments import add_hardware, hardware, natural, positive
from docmt.settings import from_argument, merged, validate
from docmt.training.settings import LOGISTICS, Run, ValidationSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--settings",
        required=True,
        help="model, options, size, schedule, noise, shares: a YAML file, or YAML in braces",
    )
    add("--ids", type=Path, required=True, help="ids/<task>, or ids/mono/<language> for pre-training")
    add("--corpora", nargs="+", default=["train"], metavar="DIR", help="those under --ids to train on (default: train)")
    add("--source-text", type=Path, help="the source's tokenizer")
    add("--target-text", type=Path, help="the target's tokenizer; absent for pre-training")
    add("--pretrained", type=Path, help="a PGC model, whose encoders are loaded")
    add("--start-from", type=Path, help="a model of the same task, whose matching weights are loaded")
    add("--backbone", type=Path, help="a model folder that gives the size, the tokenizers and the first weights")
    add("--encoder", "--bert", type=Path, metavar="DIR", help="a published encoder, from fetch-bert")
    add("--judging", default="{}", help="for `select_by`: {dev: FILE, tokenized, scoring} or {suite: FILE}")
    add("--output", type=Path, required=True, help="the model folder to write")
    add("--state", type=Path, help="where to keep the state for resuming (default: OUTPUT.resume)")
    add("--curves", type=Path, metavar="DIR", help="where to write curves for TensorBoard, and the progress")
    add("--seed", type=natural, default=1)
    add("--gpus", type=positive, default=1, help="processes; above 1, they are started through torchrun")
    add("--accumulate", type=positive, help="in place of the schedule's")
    add("--save-minutes", type=float, help="in place of the schedule's")
    add_hardware(parser)


def run(arguments: argparse.Namespace) -> int:
    from docmt.nn.device import tune_process
    from docmt.training.job import Inputs, train
    from docmt.training.launch import torchrun

    given = {key: value for key in LOGISTICS if (value := getattr(arguments, key)) is not None}
    settings = validate(
        Run, merged(from_argument(Run, arguments.settings).model_dump(), {"schedule": given}), "settings"
    )
    arguments.judging = from_argument(ValidationSettings, arguments.judging)
    inputs = Inputs(**{field.name: getattr(arguments, field.name) for field in fields(Inputs)})
    state = arguments.state or Path(f"{arguments.output}.resume")
    job = partial(train, settings, inputs, arguments.seed, arguments.output, state, arguments.device, arguments.curves)
    if "TORCHELASTIC_RUN_ID" in os.environ:  # one of torchrun's workers, whose parent has reserved the GPUs
        tune_process(max(1, (arguments.threads or 1) // arguments.gpus))
        job()
        return 0
    with hardware(arguments, arguments.gpus):
        if arguments.gpus > 1:
            return torchrun(arguments.argv, arguments.gpus)
        job()
    return 0

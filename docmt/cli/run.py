"""`docmt run [Snakemake's arguments]`: the workflow, from any folder."""

import argparse
import codecs
from collections.abc import Sequence
from pathlib import Path

from docmt.cli.progress import ProgressFilter
from docmt.errors import DocmtError
from docmt.experiment.adapter import run_command_line
from docmt.experiment.workflow_files import find_config, find_profile, workflow_root
from docmt.files import write_text
from docmt.settings import read_yaml

HELP = """usage: docmt run [TARGET ...] [Snakemake's options]

Run the workflow in this folder, with results under results/. The experiment is the one that
--configfile names, else ./config.yaml (see `docmt init`), else the demo.

  docmt run --dry-run                            list the jobs
  docmt run --full-output                        show Snakemake's own messages
  docmt run --configfile recipes/europarl.yaml   your own file, or a recipe that comes with docmt
  docmt run tables --workflow-profile slurm      submit the jobs to SLURM

Targets go first. `snakemake --help` lists every option."""

CONFIG_OPTIONS = ("--configfile", "--configfiles")
FULL_OUTPUT = "--full-output"
PROFILE_OPTION = "--workflow-profile"


def configure(parser: argparse.ArgumentParser) -> None:
    """Nothing to declare: the arguments arrive unparsed, as `arguments.snakemake`."""


def run(arguments: argparse.Namespace) -> int:
    if {"-h", "--help"} & set(arguments.snakemake):
        print(HELP)
        return 0
    resolved = snakemake_arguments([word for word in arguments.snakemake if word != FULL_OUTPUT])

    progress, status = ProgressFilter(), 1
    try:
        status = run_command_line(resolved, None if FULL_OUTPUT in arguments.snakemake else progress)
    finally:
        progress.close(failed=bool(status))
    return status


def snakemake_arguments(given: Sequence[str]) -> list[str]:
    """The user's arguments with our Snakefile added, and configs and profiles resolved to paths."""
    words: list[str] = []
    for word in given:
        name, equals, value = word.partition("=")
        words += [name, value] if equals and name in (*CONFIG_OPTIONS, PROFILE_OPTION) else [word]

    resolved: list[str] = []
    option = None  # the one whose values we are reading
    for word in words:
        if word.startswith("-"):
            option = word
        elif option in CONFIG_OPTIONS:
            word = str(_config(word, first=resolved[-1] == option))
        elif option == PROFILE_OPTION:
            word, option = word if word == "none" else str(find_profile(word)), None
        resolved.append(word)

    use_local = Path("config.yaml").is_file() and not set(words) & set(CONFIG_OPTIONS)
    local = ["--configfile", str(_config("config.yaml", first=True))] if use_local else []
    # --snakefile comes second because it ends the list of config files, which would swallow a target.
    return [*local, "--snakefile", str(workflow_root() / "Snakefile"), *resolved]


def _config(name: str, first: bool) -> Path:
    if not first and not Path(name).suffix and not Path(name).exists():
        raise DocmtError(f"{name}: no such config file. If it is a target, put it before --configfile.")
    path = find_config(name)
    read_yaml(path)  # our message names the line, and Snakemake's is a traceback
    if (content := path.read_bytes()).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        path = Path(".snakemake/docmt/utf-8", path.name)  # Snakemake reads no other encoding
        write_text(path, content.decode("utf-16"))
    return path

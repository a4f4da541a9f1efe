"""Runs the commands of the Snakefile's rules in this process, which saves importing torch for each job."""

import shlex
from itertools import takewhile
from unittest.mock import patch

from docmt.cli.main import main
from docmt.experiment import adapter
from docmt.experiment.config.checks import load_config
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.presets import note_presets
from docmt.experiment.freshness.selections import Selections
from docmt.experiment.freshness.stamps import write_stamp


def stale_results(config, *targets):
    """The results that a run would make, without the CSV files, the tables and the report."""
    freshness = Freshness(f"results/{config['name']}")
    jobs = freshness.to_run(adapter.read_jobs(config, targets or ["all"]))
    return {freshness.place(job) for job in jobs if freshness.kind(job) != "view"}


def run_in_process(config, *targets):
    def run(command):
        assert main(list(takewhile(lambda word: not word.endswith(">"), command[1:]))) == 0, command

    freshness = Freshness(f"results/{config['name']}")
    with patch.object(adapter, "_run_only", wraps=adapter._run_only) as spy:
        jobs = freshness.to_run(adapter.read_jobs(config, targets or ["all"]))
    Selections(load_config(config)).save()
    note_presets(freshness.root)
    dag = spy.call_args.args[0]
    commands = {str(job.log[0]): shlex.split(job.shellcmd) for job in dag.jobs if job.shellcmd}
    for command in commands.values():
        if command[1] == "download":
            run(command)
    for job in jobs:
        run(commands[job.log])
        write_stamp(freshness.root, job.path, freshness.stamp(job))

"""`docmt compare`: test translations against a baseline by paired bootstrap."""

import argparse
import json
from dataclasses import asdict

from docmt.cli.score import add_scoring_options, score_files
from docmt.errors import DocmtError
from docmt.evaluation.significance import compare


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--baseline", required=True, metavar="FILE", help="the translation to beat")
    add("--hyp", nargs="+", action="extend", required=True, metavar="FILE", help="the translations to test")
    add_scoring_options(parser)
    add("--resamples", type=int, default=1000, metavar="N", help="bootstrap resamples (default: 1000)")
    add("--seed", type=int, default=1, metavar="N", help="random seed (default: 1)")


def run(arguments: argparse.Namespace) -> None:
    if arguments.resamples < 1 or arguments.seed < 0:
        raise DocmtError("--resamples must be at least 1, and --seed at least 0.")
    baseline, *systems = score_files([arguments.baseline, *arguments.hyp], arguments)
    results = {
        path: {
            metric: compare([baseline[metric]], [one], arguments.resamples, arguments.seed)
            for metric, one in scores.items()
        }
        for path, scores in zip(arguments.hyp, systems, strict=True)
    }
    test = f"bootstrap:{arguments.resamples}|seed:{arguments.seed}"
    signatures = {metric: f"{one.signature}|{test}" for metric, one in baseline.items()}
    if arguments.json:
        content = {
            path: {metric: asdict(one) | {"signature": signatures[metric]} for metric, one in comparisons.items()}
            for path, comparisons in results.items()
        }
        print(json.dumps(content, indent=2, ensure_ascii=False))
        return
    for path, comparisons in results.items():
        print(f"{path} against {arguments.baseline}")
        print(f"{'metric':<9} {'baseline':>8} {'system':>7} {'difference':>10} {'95% interval':>18} {'p':>7}")
        for metric, one in comparisons.items():
            interval = f"[{one.low:+.2f}, {one.high:+.2f}]"
            scores = f"{one.baseline:8.2f} {one.system:7.2f} {one.difference:+10.2f}"
            print(f"{metric:<9} {scores} {interval:>18} {one.p_value:7.4f}")
        print()
    for metric, signature in signatures.items():
        print(f"{metric:<9} {signature}")

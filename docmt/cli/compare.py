"""`docmt compare`: test translations against a baseline by paired bootstrap."""

import argparse
import json

from docmt.cli.score import add_scoring_options, score_files
from docmt.errors import DocmtError
from docmt.evaluation.significance import comparison_record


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
            metric: comparison_record(baseline[metric], one, arguments.resamples, arguments.seed)
            for metric, one in scores.items()
            if metric != "undecided"  # which is no score
        }
        for path, scores in zip(arguments.hyp, systems, strict=True)
    }
    if arguments.json:
        print(json.dumps(results, indent=2, ensure_ascii=False))
        return
    signatures = {}
    for path, comparisons in results.items():
        print(f"{path} against {arguments.baseline}")
        print(f"{'metric':<9} {'baseline':>8} {'system':>7} {'difference':>10} {'95% interval':>18} {'p':>7}")
        for metric, test in comparisons.items():
            if test["p_value"] is None:
                print(f"{metric:<9} {test['signature']}")
                continue
            signatures[metric] = test["signature"]
            scores = "{baseline:8.2f} {system:7.2f} {difference:+10.2f}".format(**test)
            interval = "[{low:+.2f}, {high:+.2f}]".format(**test)
            direction = "" if test["higher_is_better"] else "  (lower is better)"
            print(f"{metric:<9} {scores} {interval:>18} {test['p_value']:7.4f}{direction}")
        print()
    print("The test covers the choice of sentences, and not the noise of training.")
    for metric, signature in signatures.items():
        print(f"{metric:<9} {signature}")

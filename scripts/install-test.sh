#!/usr/bin/env bash
# Install docmt into a new environment, then run the tiny experiment in an empty folder.
# Usage: install-test.sh [what to give pip]     The default is a wheel built from this checkout.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
python=$repository/.venv/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if (($# == 0)); then
    "$python" -m build --quiet --outdir "$scratch/dist" "$repository"
    set -- "$scratch"/dist/*.whl
fi

"$python" -m venv "$scratch/venv"
bin=$scratch/venv/bin
for requirement in torch "$1"; do
    "$bin/pip" install --quiet --no-compile --constraint "$repository/requirements.txt" "$requirement"
done

mkdir "$scratch/empty"
cd "$scratch/empty"
unset PYTHONPATH
"$bin/docmt" run --dry-run --quiet rules
"$bin/docmt" run --configfile "$repository/tests/tiny.yaml" --quiet rules
test -s results/tiny/scores.csv
echo "Passed: installed ${1##*/} and ran the tiny experiment in an empty folder."

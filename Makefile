# Needs Python 3.11 or 3.12. ARGS goes to Snakemake (demo) or pytest (test).
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt

.PHONY: demo setup test test-lowest lint slurm-test wheel-test peers pins

demo: $(INSTALLED)
	@$(BIN)/docmt run $(ARGS)

setup: $(INSTALLED)

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# The same tests on the lowest version of each dependency that pyproject.toml allows.
# TORCH=2.13.0, for example, tests that version of torch instead.
test-lowest:
	$(PYTHON) -m venv .venv-lowest
	grep -oE '"[a-z0-9-]+>=[0-9.]+' pyproject.toml | tr -d '"' | \
		sed -e 's/>=/==/' $(if $(TORCH),-e 's/^torch==.*/torch==$(TORCH)/') > .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install --quiet --constraint .venv-lowest/lowest.txt torch
	.venv-lowest/bin/pip install --quiet --constraint .venv-lowest/lowest.txt --editable ".[dev]"
	$(MAKE) test BIN=.venv-lowest/bin INSTALLED=

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

slurm-test: $(INSTALLED)
	bash scripts/slurm-test.sh

wheel-test: $(INSTALLED)
	bash scripts/install-test.sh

# Eole and CTranslate2, for benchmarks/. Eole's own requirements would replace torch.
peers: .venv-peers/.installed
.venv-peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --constraint requirements.txt torch
	.venv-peers/bin/pip install --quiet --no-deps eole==0.6.4 torch-optimi==0.3.3
	.venv-peers/bin/pip install --quiet --no-warn-conflicts --requirement $<
	touch $@

# Record what .venv holds. CUDA's libraries are left out: torch pins them itself, per platform.
pins:
	echo "# The versions that docmt is tested with. Written by 'make pins'." > requirements.txt
	$(BIN)/python -m pip freeze --exclude-editable | grep -Ev '^(nvidia|cuda|triton)' | sed 's/+.*//' >> requirements.txt

# torch goes first, so that no other package chooses its version.
$(INSTALLED): pyproject.toml requirements.txt
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"docmt needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes."
	$(PIP_INSTALL) torch
	$(PIP_INSTALL) --editable ".[dev]"
	touch $@

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
SCRIPTS := bin/compile-kernels bin/fetch-chordino bin/write-reference
benchmarks = @for name in $(1); do printf '\n== %s\n' $$name; $(BIN)/python -m benchmarks.$$name || exit; done

.PHONY: setup demo test lint reproduce bench accuracy stress model ranking keys docs clean

setup: .venv/dev-installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "chordtool needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) .
	$(BIN)/python bin/fetch-chordino
	$(BIN)/python -m compileall -q chordtool
	PYTHONPATH=. $(BIN)/python bin/compile-kernels
	touch $@

.venv/dev-installed: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@

demo: .venv/installed
	rm -rf build/demo
	$(BIN)/python -m fixtures.synthesis build/demo/music
	bin/chordtool extract build/demo/music | bin/chordtool simplify | bin/chordtool index build/demo/music.h5
	bin/chordtool info build/demo/music.h5
	bin/chordtool query build/demo/music.h5 "Am F C G" --top=3
	bin/chordtool query build/demo/music.h5 --like build/demo/excerpt.mp3 --top=1 --show

test: setup
	$(BIN)/pytest --quiet --numprocesses=auto --dist=loadfile

lint: setup
	$(BIN)/ruff check . $(SCRIPTS)
	$(BIN)/ruff format --check . $(SCRIPTS)
	$(BIN)/mypy

reproduce: .venv/installed
	$(BIN)/python -m chordtool.cli.reproduce $(if $(filter-out 0,$(QUICK)),--quick)

bench: setup
	$(call benchmarks,alignment all_pairs extraction midi_speed rescan daemon search_speed scale growth)

accuracy: setup
	$(call benchmarks,retrieval excerpts mixes keys charts prefilter midi_accuracy chord_accuracy extraction_fidelity)

stress: setup
	$(call benchmarks,kills daemon_load daemon_memory extraction_memory fuzz)

model: setup
	$(INSTALL) '.[train]'
	$(BIN)/python -m benchmarks.training.train

ranking: setup
	$(BIN)/python -m benchmarks.training.triads
	$(BIN)/python -m benchmarks.training.ranking

keys: setup
	$(BIN)/python -m benchmarks.training.local_keys

docs: .venv/installed
	$(BIN)/python bin/write-reference > docs/commands.md

clean:
	rm -rf .venv build dist *.egg-info

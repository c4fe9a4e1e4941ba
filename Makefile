PYTHON ?= python3
BIN := .venv/bin
# A plain path entry starts faster than setuptools' import hook.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --config-settings editable_mode=compat --editable
TIMINGS := alignment all_pairs extraction midi_speed rescan daemon_speed scale
ACCURACY := retrieval prefilter chord_accuracy

.PHONY: setup demo test lint reproduce bench accuracy stress model ranking docs clean

setup: .venv/dev-installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "chordtool needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) .
	$(BIN)/python bin/fetch-chordino
	$(BIN)/python -m compileall -q chordtool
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
	$(BIN)/ruff check . bin/fetch-chordino
	$(BIN)/ruff format --check . bin/fetch-chordino
	$(BIN)/mypy

reproduce: .venv/installed
	$(BIN)/python -m chordtool.cli.reproduce $(if $(filter-out 0,$(QUICK)),--quick)

bench: setup
	@for name in $(TIMINGS); do printf '\n== %s\n' $$name; $(BIN)/python -m benchmarks.$$name || exit; done

accuracy: setup
	@for name in $(ACCURACY); do printf '\n== %s\n' $$name; $(BIN)/python -m benchmarks.$$name || exit; done

clean:
	rm -rf .venv build dist *.egg-info

PYTHON ?= python3
BIN := .venv/bin
LEAVES := $(filter-out netcensus tests benchmarks,$(patsubst %/__init__.py,%,$(wildcard */__init__.py)))
TYPED := build/typed
CORES := $(shell nproc)

# Or each process that a test starts would compile the product anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install servers demo bench quick test lint types reference dictionary

# Everything, for a developer. `make demo` installs only what running needs, unless everything is there.
install: .venv/.installed
RUNNABLE := $(or $(wildcard .venv/.installed),.venv/.runnable)

define pip_install
@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "NetCensus needs Python 3.11 or later: make PYTHON=python3.11")'
test -x $(BIN)/pip || $(PYTHON) -m venv .venv
$(BIN)/pip install --disable-pip-version-check $(1) -r $<
touch $@
endef

# Python compiles a module when it is first used, and most never are.
.venv/.runnable: requirements.txt pyproject.toml
	$(call pip_install,--no-compile)

.venv/.installed: requirements-dev.txt requirements.txt pyproject.toml
	$(call pip_install)

# MongoDB and Redis on loopback, to try a cluster on one machine.
servers: install
	$(BIN)/python -m tests.support.servers

demo: $(RUNNABLE)
	$(BIN)/netcensus demo

bench: install
	$(BIN)/python -m benchmarks.speed

# The commands, the settings and the data dictionary, from the code.
reference dictionary: install
	$(BIN)/python -m netcensus.cli.reference docs/reference

quick: lint types
	$(BIN)/pytest --quick --numprocesses $(CORES) --maxprocesses 4 --dist loadfile

# A file at a time, because its tests may share one crawl. Two processes a core, because crawls mostly wait.
test: lint types
	$(BIN)/pytest --numprocesses $$((2 * $(CORES))) --maxprocesses 8 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check

# mypy names modules after their folders, so it is shown links laid out as the installed package is.
types: install
	@rm -rf $(TYPED) && mkdir -p $(TYPED)/netcensus
	@cd $(TYPED)/netcensus && ln -s ../../../netcensus/* $(addprefix ../../../,$(LEAVES)) .
	cd $(TYPED) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache/typed netcensus

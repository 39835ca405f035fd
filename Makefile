VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-quick check lint docs

demo: $(VENV)/installed
	@cat examples/folds/subview.mlir
	@echo "// ----- eggfold opt gives -----"
	@$(BIN)/eggfold opt examples/folds/subview.mlir

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto

test-quick: $(VENV)/installed-dev
	$(BIN)/pytest -n auto -m "not slow"

check: $(VENV)/installed
	$(BIN)/eggfold check --quiet

docs: $(VENV)/installed
	$(BIN)/eggfold rules --markdown -o docs/rules.md

# mypy and import-linter cannot follow setuptools' package_dir mapping, so they read a tree of symlinks.
lint: $(VENV)/installed-dev
	rm -rf build/tree && mkdir -p build/tree/eggfold
	ln -s $(CURDIR)/app/* $(CURDIR)/engine $(CURDIR)/frontends $(CURDIR)/rules build/tree/eggfold/
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=build/tree $(BIN)/lint-imports

HAS_VERSION = -c 'import ensurepip, sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null
ENVIRONMENT = $(VENV)/python-$(VERSION)

$(ENVIRONMENT):
	@$(PYTHON) $(HAS_VERSION) || { \
		echo "error: eggfold needs Python $(VERSION) with its venv module, and '$(PYTHON)' does not run it." >&2; \
		echo "Install it (pyenv install $(VERSION), uv python install $(VERSION), or the system packages" \
			"python$(VERSION) and python$(VERSION)-venv), or name it: make PYTHON=/path/to/python$(VERSION)" >&2; \
		exit 1; }
	@test ! -e $(BIN)/python || $(BIN)/python $(HAS_VERSION) || { \
		echo "error: $(VENV) is an environment of another Python than $(VERSION). Remove it, and run make again." >&2; \
		exit 1; }
	$(PYTHON) -m venv $(VENV)
	touch $@

# pip does not byte-compile an editable install, so under PYTHONDONTWRITEBYTECODE every start would compile.
COMPILE = $(BIN)/python -m compileall -q app engine frontends rules

$(VENV)/installed: pyproject.toml $(ENVIRONMENT)
	$(BIN)/pip install --quiet --editable .
	$(COMPILE)
	touch $@

$(VENV)/installed-dev: pyproject.toml $(ENVIRONMENT)
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(COMPILE)
	touch $@

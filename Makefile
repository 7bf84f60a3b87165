PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PAGE_BIN := $(abspath $(VENV))/page/node_modules/.bin

.PHONY: run test lint bench compat fidelity images fuzz soak reboots links hosts picture docs check-wheel

run: $(VENV)/.installed
	@$(BIN)/muxctl attach main

test: $(VENV)/.installed-tools
	@$(BIN)/python tests/programs.py
	$(BIN)/pytest -n 5 --dist worksteal

lint: $(VENV)/.installed-tools $(VENV)/.installed-page-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports
	$(PAGE_BIN)/biome ci --error-on-warnings
	$(PAGE_BIN)/tsc --project .tsconfig.json

bench: $(VENV)/.installed-tools
	$(BIN)/python tests/bench/run.py
	$(BIN)/python tests/bench/features.py
	$(BIN)/python tests/bench/hindrance.py
	$(BIN)/python tests/bench/scale.py
	$(BIN)/python tests/bench/growth.py
	$(BIN)/python tests/bench/stalls.py
	$(BIN)/python tests/bench/status_line.py
	$(BIN)/python tests/bench/dialect.py
	$(BIN)/python tests/bench/upgrades.py
	$(BIN)/python tests/bench/kills.py
	$(BIN)/python tests/bench/restoring.py
	$(BIN)/python tests/bench/links.py
	$(BIN)/python tests/bench/images.py
	$(BIN)/python tests/bench/history.py
	$(BIN)/python tests/bench/agent.py
	$(BIN)/python tests/bench/browser.py

soak: $(VENV)/.installed-tools
	$(BIN)/python tests/trials/soak/run.py

reboots: $(VENV)/.installed-tools
	$(BIN)/python tests/trials/soak/reboots.py

links: $(VENV)/.installed-tools
	$(BIN)/python tests/trials/soak/links.py

hosts: $(VENV)/.installed-tools
	$(BIN)/python tests/trials/hosts/echo.py
	$(BIN)/python tests/trials/hosts/passwords.py
	$(BIN)/python tests/trials/hosts/attention.py

fuzz: $(VENV)/.installed-tools
	$(BIN)/pip install --quiet --disable-pip-version-check atheris
	$(BIN)/python tests/trials/fuzz/run.py

compat: $(VENV)/.installed-tools
	$(BIN)/python tests/trials/compat/run.py $(if $(CLONES),--clones $(CLONES)) $(if $(TMUX_3_6),--tmux $(TMUX_3_6))

fidelity: $(VENV)/.installed-tools
	$(BIN)/python tests/trials/fidelity/run.py

images: $(VENV)/.installed-plots
	$(BIN)/python tests/trials/images/run.py

picture: $(VENV)/.installed-plots
	$(BIN)/python tests/picture.py

docs: $(VENV)/.installed
	$(BIN)/python docs/generate.py

# The wheel is built from the sdist, so this checks both.
check-wheel: $(VENV)/.installed-tools
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/python -m build --outdir "$$scratch" .; \
	$(PYTHON) -m venv "$$scratch/venv"; \
	"$$scratch/venv/bin/pip" install --quiet --disable-pip-version-check "$$scratch"/*.whl; \
	$(BIN)/python tests/check_install.py "$$scratch/venv/bin"

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "muxd needs Python 3.11 or later: name one, as in make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test,lint]'
	@touch $@ $(VENV)/.installed

$(VENV)/.installed-plots: $(VENV)/.installed-tools
	$(BIN)/pip install --quiet --disable-pip-version-check matplotlib matplotlib-backend-kitty
	@touch $@

# These only check the web page's code, which is served as it is written.
$(VENV)/.installed-page-tools: Makefile | $(BIN)/pip
	npm install --prefix $(VENV)/page --no-save --no-audit --no-fund --loglevel=error \
		@biomejs/biome@2.6.12 typescript@7.1.2
	@touch $@

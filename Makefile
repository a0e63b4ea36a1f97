PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
CPU_TORCH := https://download.pytorch.org/whl/cpu

.PHONY: run test test-all lint bench pytest browser-tools system-tools

run: .venv/.app
	$(BIN)/streamlit run app.py

test: CHOSEN := not slow
# Beside another test process, torch's threads mostly wait for one another.
test: export OMP_NUM_THREADS := 1
test test-all: lint pytest

# The tests start dozens of processes, which should not each compile the package again.
pytest: browser-tools
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest -q -n 2 --dist loadfile -m "$(CHOSEN)"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

bench: .venv/.dev browser-tools
	$(BIN)/python -m benchmarks $(ONLY)

.venv/pyvenv.cfg: .python-version
	$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv --clear .venv

# On Linux, PyPI's torch brings gigabytes of CUDA. Take the CPU build where it can be had.
.venv/.app: .venv/pyvenv.cfg requirements.txt
	test "$$(uname)" != Linux || $(BIN)/pip install -q --no-deps --retries 0 --timeout 10 \
		--index-url $(CPU_TORCH) "$$(grep ^torch== requirements.txt)" 2>/dev/null || true
	$(BIN)/pip install -q -r requirements.txt -e .
	touch $@

.venv/.dev: .venv/.app pyproject.toml
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

# The tests drive Chromium and nginx. As root on Debian both come from apt. Elsewhere Chromium
# comes from Playwright, and the proxy test is skipped without nginx.
system-tools:
	sh scripts/install_test_tools.sh

browser-tools: .venv/.dev system-tools
	command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install chromium

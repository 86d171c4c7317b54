SHELL := bash
# Label Studio does not start on Python 3.14.
IS_SUITABLE := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11,\
	$(shell $(name) $(IS_SUITABLE) 2>/dev/null && echo $(name))) python3)
BIN := .venv/bin
LITSCREEN := .venv/installed
LABEL_STUDIO := .venv-label-studio/installed

# These are a user's own words. Make must not expand them, so they reach the command as
# environment variables.
override FILE := $(value FILE)
override QUESTION := $(value QUESTION)
override CRITERIA := $(value CRITERIA)
export FILE QUESTION CRITERIA TORCH_INDEX

.PHONY: help install demo lint test test-slow constraints always

help:
	@echo 'make demo         Start litscreen, with a sample review, and print its address'
	@echo "make demo FILE=search.ris QUESTION='...' [CRITERIA='...']"
	@echo '                  The same with your own records'
	@echo 'make install      Install litscreen and Label Studio into this folder'
	@echo 'make test         Run the linters and the tests'
	@echo 'make test-slow    Run the long fault, deployment and training tests'

install: $(LITSCREEN) $(LABEL_STUDIO)

demo: install
	@exec $(BIN)/litscreen demo $${QUESTION:+"--question=$$QUESTION"} \
		$${CRITERIA:+"--criteria=$$CRITERIA"} -- $${FILE:+"$${FILE/#\~\//$$HOME/}"}

lint: $(LITSCREEN)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Each process has its own servers, and keeps a file's tests together for their shared fixtures.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

test: install lint
	$(PYTEST)

test-slow: install
	$(PYTEST) -m slow

# Pins what is installed now. PyTorch loses its build suffix, so that GPU builds match too.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints/litscreen.txt
	.venv-label-studio/bin/pip freeze > constraints/label-studio.txt

# The test for label-studio-ml needs its last release, whose own pins conflict with Flask 3.
$(LITSCREEN): pyproject.toml constraints/litscreen.txt scripts/install.sh \
		$(if $(TORCH_INDEX),always) | .venv/bin/pip
	scripts/install.sh $(BIN)/python postgres,test --editable
	$(BIN)/pip install --quiet --no-deps -c constraints/litscreen.txt \
		label-studio-ml label-studio-tools appdirs attrs colorama lxml
	@touch $@

$(LABEL_STUDIO): constraints/label-studio.txt | .venv-label-studio/bin/pip
	@echo 'Installing Label Studio (about 800 MB). This takes a few minutes, once.'
	$(@D)/bin/pip install --quiet -c $< label-studio
	@touch $@

.venv/bin/pip .venv-label-studio/bin/pip:
	@$(PYTHON) $(IS_SUITABLE) || { \
		echo 'litscreen needs Python 3.11, 3.12 or 3.13. Install one, or name it with PYTHON=path'; \
		exit 1; }
	@$(PYTHON) scripts/check_system.py
	$(PYTHON) -m venv $(@:/bin/pip=)

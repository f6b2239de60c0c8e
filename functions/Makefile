# `sam build` calls build-<logical id> for each layer and function, with ARTIFACTS_DIR set. It needs uv.

.SILENT:

# Bytecode only loads in the Python version that wrote it, so the build runs under Lambda's. uv downloads that version
# if it is missing. PYENV_VERSION is for pyenv, which hides an installed version until it is selected.
INTERPRETER := $(shell PYENV_VERSION=3.13 python3.13 -c 'import sys; print(sys.executable)' 2>/dev/null || echo 3.13)
UV ?= uv
PYTHON := "$(UV)" run --quiet --no-project --isolated --python "$(INTERPRETER)" python -B

# Lambda cannot write bytecode, and SAM's zip resets file times, which would void the ordinary, time-checked kind.
COMPILE := $(PYTHON) -m compileall -q -f --invalidation-mode unchecked-hash

# SAM does not tell make the architecture, so each has a layer and the Architecture parameter picks one on deployment.
# These two run in the project's root. The runtime's Amazon Linux 2023 has glibc 2.34.
build-DependenciesArm64: PLATFORM := aarch64-manylinux_2_34
build-DependenciesX86: PLATFORM := x86_64-manylinux_2_34
build-DependenciesArm64 build-DependenciesX86:
	"$(UV)" export --quiet --frozen --python "$(INTERPRETER)" --no-dev --extra service --no-emit-project \
		--output-file "$(ARTIFACTS_DIR)/requirements.txt"
	"$(UV)" pip install --quiet --python "$(INTERPRETER)" --python-platform $(PLATFORM) --only-binary :all: \
		--require-hashes --link-mode copy --requirements "$(ARTIFACTS_DIR)/requirements.txt" \
		--target "$(ARTIFACTS_DIR)/python"
	cd "$(ARTIFACTS_DIR)" && rm -rf requirements.txt python/bin python/.lock
	$(PYTHON) functions/layer/trim_botocore.py "$(ARTIFACTS_DIR)/python/botocore/data"
	$(COMPILE) -d /opt/python "$(ARTIFACTS_DIR)/python"

# Every function gets the same code, which SAM then uploads once. This runs in a copy of functions/.
build-%:
	$(PYTHON) check_types.py
	cp -R starbell "$(ARTIFACTS_DIR)"
	cd "$(ARTIFACTS_DIR)/starbell" && rm -rf cli client client.py local web
	find "$(ARTIFACTS_DIR)" -name __pycache__ -prune -exec rm -r {} +
	$(COMPILE) -d /var/task "$(ARTIFACTS_DIR)"

which-python:
	$(PYTHON) -c 'import os, sys; print(os.path.realpath(sys.executable))'

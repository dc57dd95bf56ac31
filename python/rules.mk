# The Python package, its wheel, and the lint of all Python.

.PHONY: python-package wheel test-python test-python-install bench-python lint-python format-python

# The package as a wheel would install it, around the library that is already built.
PYTHON_SITE := target/python
RUFF := target/pypi/python-lint/bin/ruff
PYTEST := target/pypi/python-test/pytest/__init__.py
# SymPy brings mpmath 1.3, whose floats have no `as_integer_ratio`.
TEST_PACKAGES := pytest==9.2.0 gmpy2==2.3.2 'numpy>=2' gevent==26.9.0 eventlet==0.41.4 sympy==1.14.0 mpmath==1.3.0 \
	phe==1.5.0
WITH_PACKAGE := PYTHONPATH="$(CURDIR)/$(PYTHON_SITE):$(CURDIR)/target/pypi/python-test"

$(RUFF): python/rules.mk | need-pip
	$(call pip_install,python-lint,ruff==0.17.8 mypy==2.5.0 'numpy>=2')
	@touch $@

$(PYTEST): python/rules.mk | need-pip
	$(call pip_install,python-test,--no-compile $(TEST_PACKAGES))
	@touch $@

python-package: $(LIBRARY)
	@rm -rf $(PYTHON_SITE) && mkdir -p $(PYTHON_SITE)/gmpgpu
	@ln -sr -t $(PYTHON_SITE)/gmpgpu python/gmpgpu/*.py $(patsubst %/__init__.py,%,$(wildcard python/gmpgpu/*/__init__.py)) $(LIBRARY).0 $(COMMAND)

wheel: | need-cargo need-cc need-gmp need-pip
	rm -rf target/wheel
	python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir target/wheel .

test: test-python-host
test-slow: test-python-cuda
test-python: test-python-host test-python-cuda

test-python-%: python-package emulator $(PYTEST)
	$(ON_EMULATOR) GMPGPU_BACKEND=$* $(WITH_PACKAGE) python3 -m pytest --quiet $(ARGS)

# Outside `make test`, since the install from git builds everything anew.
test-python-install: wheel
	python/tests/install target/wheel/*.whl

bench-python: python-package $(BENCH) $(PYTEST)
	$(WITH_PACKAGE) python3 bench/python_powmod.py $(BENCH) $(ARGS)

.PHONY: bench-python-arrays bench-python-vectorize
bench-python-arrays: python-package $(PYTEST)
	$(WITH_PACKAGE) python3 bench/python_arrays.py $(ARGS)

bench-python-vectorize: python-package
	$(WITH_PACKAGE) python3 bench/python_vectorize.py $(ARGS)

JOBS_PACKAGES := target/pypi/jobs/flint/__init__.py
$(JOBS_PACKAGES): | need-pip
	$(call pip_install,jobs,--no-compile python-flint==0.9.0 gmpy2==2.3.2 mpmath==1.4.1)

.PHONY: bench-jobs
bench-jobs: $(COMMAND) $(JOBS_PACKAGES) | need-gp
	PYTHONPATH=target/pypi/jobs python3 bench/real_jobs.py $(COMMAND) $(ARGS)

test: test-bench-python
.PHONY: test-bench-python
test-bench-python: python-package $(BENCH) $(PYTEST)
	$(WITH_PACKAGE) python3 bench/python_powmod.py $(BENCH) --backend host --bits 256 --count 33 >/dev/null
	$(WITH_PACKAGE) python3 bench/python_vectorize.py --backend host --count 33 --steps 5 >/dev/null
	$(WITH_PACKAGE) python3 bench/python_arrays.py --backend host --bits 512 --shrink 50000 >/dev/null

lint: lint-python
lint-python: $(RUFF)
	$(RUFF) format --quiet --check
	$(RUFF) check --quiet
	PYTHONPATH=target/pypi/python-lint python3 -m mypy python/gmpgpu python/tests/typed.py bench/plot.py

format: format-python
format-python: $(RUFF)
	$(RUFF) format --quiet

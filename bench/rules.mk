# The benchmarks, and the bundle that takes them and the tests to a machine with a GPU.
# docs/internals/benchmarks.md describes both. ARGS goes to criterion or to the benchmark's program.

BENCH := target/release/gmpgpu-bench
BUNDLE := target/bundle

.PHONY: bench bench-gpu bench-huge bench-unsuited test-bench test-bench-huge test-bench-unsuited bundle

$(BENCH): FORCE | $(LIBRARY)
	cargo build --release --package gmpgpu-bench

bench: $(LIBRARY)
	cargo bench --package gmpgpu-bench --bench host -- $(ARGS)

# Cargo builds this one with the other.
bench-huge: $(BENCH)
	$(BENCH)-huge $(ARGS)

test: test-bench-huge
test-bench-huge: $(BENCH) emulator
	$(ON_EMULATOR) GMPGPU_HUGE_LIMBS=2 $(BENCH)-huge --shrink 16000 --rows mul-2^16,tdiv,sqrt,get,set,fac,gcd,invert,cbrt,primorial >/dev/null

bench-gpu: $(BENCH)
	$(BENCH) --csv target/bench $(ARGS)

# Only the benchmark's own checks count here, not its figures.
test: test-bench
test-bench: $(BENCH) emulator
	$(BENCH) --backend host --bits 256 --counts 1,33 --csv target/test-bench >/dev/null
	$(ON_EMULATOR) $(BENCH) powers latency vectors chain floats primes placement --bits 256 --counts 3 >/dev/null
	$(ON_EMULATOR) $(BENCH) wide --operations mul --bits 33000 --counts 2 >/dev/null

BENCH_MAP := target/release/bench-map

.PHONY: bench-map test-bench-map

$(BENCH_MAP): bench/map.c
target/release/moduli: bench/moduli.c
$(BENCH_MAP) target/release/moduli: $(HEADERS) $(LIBRARY) | need-cc need-gmp
	$(CC) $(CFLAGS) $(WARNINGS) $(INCLUDES) $(filter %.c,$^) -o $@ -L$(dir $(LIBRARY)) -lgmpgpu -Wl,-rpath,'$$ORIGIN'

# Mandelbrot's first run fills the kernel cache.
bench-map: export GMPGPU_BACKEND := cuda
bench-map: $(BENCH_MAP) target/release/ecm target/release/mandelbrot
	$(BENCH_MAP) $(ARGS)
	examples/test-ecm.sh target/release/ecm --long
	for run in cold warm; do target/release/mandelbrot target/mandelbrot.ppm || exit; done

# Of each row, the last column but one counts the elements that the device computed.
test: test-bench-map
test-bench-map: $(BENCH_MAP) emulator
	$(ON_HOST) $< --bits 256,2048 --counts 1,33 --steps 5 >/dev/null
	$(ON_EMULATOR) $< --bits 256 --counts 3 --steps 5 >target/test-bench-map.log
	test "$$(awk '$$1 == 256 { print $$3, $$(NF - 1) }' target/test-bench-map.log | xargs)" = 'array 3 vector 3'

TREES := $(addprefix target/release/,moduli batchgcd pi-vectors pi)

.PHONY: bench-trees test-bench-trees

bench-trees: $(TREES) $(COMMAND)
	bench/run-trees target/release $(or $(ARGS),65536 2048 100000000)

test: test-bench-trees
test-bench-trees: $(TREES) $(COMMAND) emulator
	$(ON_EMULATOR) bench/run-trees target/release 9 256 1000 2>target/test-bench-trees.log

UNSUITED := target/release/unsuited target/release/unsuited-gmp

target/release/unsuited: bench/unsuited.c $(HEADERS) | $(LIBRARY) need-gmp
	$(CC) $(CFLAGS) -fopenmp $(DEFER_FLAGS) $< $(DEFER_LINK)

target/release/unsuited-gmp: bench/unsuited.c | $(LIBRARY) need-gmp
	$(CC) $(CFLAGS) -fopenmp $(WARNINGS) $< -o $@ -lgmp

bench-unsuited: $(UNSUITED)
	bench/run-unsuited target/release 5

test: test-bench-unsuited
test-bench-unsuited: $(UNSUITED)
	$(ON_HOST) GMPGPU_THREADS=8 OMP_NUM_THREADS=3 bench/run-unsuited target/release 1 20 >/dev/null

ESTIMATED := $(addprefix target/release/,pi paillier paillier-twin paillier-gmp bench-threads)

.PHONY: bench-estimates test-bench-estimates

bench-estimates: $(ESTIMATED) $(COMMAND)
	bench/run-estimates target/release

test: test-bench-estimates
test-bench-estimates: $(ESTIMATED) $(COMMAND)
	$(ON_HOST) bench/run-estimates target/release 100 200 >/dev/null

# Only cargo knows the name of a test program; it hands it to a runner, which here is strip.
.SECONDEXPANSION: # The demo and the tests are defined in later fragments.
bundle: $(BENCH) $(BENCH_MAP) $(TREES) $(COMMAND) $(UNSUITED) $(ESTIMATED) $$(DEMO) $$(FLOAT_EXAMPLES) $$(INTEGER_EXAMPLES) $$(C_TESTS) $$(HUGE_TESTS) $$(PI_PROGRAMS) $$(DEFER_PROGRAMS) \
		$$(MIXED) $$(KERNEL_ENTRIES) $$(C_BUILD)/faults_own_cuda $$(OWN_KERNEL) $$(THREADS_TESTS) $$(THREADS_PROGRAMS)
	rm -rf $(BUNDLE)
	install -D --strip -t $(BUNDLE) $(LIBRARY).0 $(COMMAND) $(BENCH) $(BENCH)-huge $(DEMO) $(PI_PROGRAMS) $(DEFER_PROGRAMS)
	install --strip -t $(BUNDLE) $(FLOAT_EXAMPLES) $(INTEGER_EXAMPLES) $(UNSUITED) $(BENCH_MAP) $(THREADS_PROGRAMS) target/release/moduli \
		target/release/paillier-gmp
	install -t $(BUNDLE) bench/run-estimates bench/run-first bench/run-trees bench/run-threads examples/threads/encrypt.py
	install -t $(BUNDLE) $(addprefix examples/test-,common.sh bignum.sh ecm.sh mersenne.sh)
	install -t $(BUNDLE) bench/run-programs bench/run-twins bench/run-unsuited examples/test-floats.sh c-tests/huge/run-suite
	test ! -d $(HUGE_SUITE) || { cp -r $(HUGE_SUITE) $(BUNDLE)/gmp-suite && \
		install -D -t $(BUNDLE)/gmp-suite-libgmp "$$($(CC) -print-file-name=libgmp.so.10)"; }
	ln -s $(notdir $(LIBRARY)).0 $(BUNDLE)/$(notdir $(LIBRARY))
	install -D --strip -t $(BUNDLE)/c-tests $(C_TESTS) $(HUGE_TESTS) $(THREADS_TESTS)
	cargo test --release --package gmpgpu-tests --test properties \
		--config 'target."cfg(unix)".runner="strip -o ../$(BUNDLE)/properties"'
	cp --parents -t $(BUNDLE) python/gmpgpu/*.py python/gmpgpu/*/*.py
	ln -s ../../$(notdir $(LIBRARY)).0 $(BUNDLE)/python/gmpgpu
	cp --parents -t $(BUNDLE) python/tests/*.py examples/python/*.py bench/python_*.py bench/real_jobs.py README.md \
		python/README.md docs/reference/python*.md docs/reference/paillier.md
	install --strip -t $(BUNDLE) $(MIXED) $(C_BUILD)/faults_own_cuda $(OWN_KERNEL)
	install -t $(BUNDLE) tests/soak/mixed/run-tour $(KERNEL_ENTRIES)
	install bench/run-bundle $(BUNDLE)/run
	tar -czf target/gmpgpu-bundle.tar.gz -C $(dir $(BUNDLE)) $(notdir $(BUNDLE))

.PHONY: plot

CSV := target/bench/powm.csv
MATPLOTLIB := target/pypi/matplotlib/matplotlib/__init__.py

$(MATPLOTLIB): | need-pip
	$(call pip_install,matplotlib,'matplotlib>=3.7')

plot: $(MATPLOTLIB)
	PYTHONPATH=target/pypi/matplotlib python3 bench/plot.py $(CSV) --output docs/powm.svg

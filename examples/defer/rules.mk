# Plain GMP programs, built as `pkg-config gmpgpu-defer` would have it.

DEFER_PROGRAMS := $(addprefix target/release/,paillier-twin paillier-cxx paillier-omp read-at-once)
DEFER_FLAGS = $(WARNINGS) $(INCLUDES) -DGMPGPU_DEFER
DEFER_LINK = -o $@ -L$(dir $(LIBRARY)) -lgmpgpu -Wl,-rpath,'$$ORIGIN'

.PHONY: test-twins

$(DEFER_PROGRAMS): $(HEADERS) | $(LIBRARY) need-cc need-gmp

target/release/paillier-twin.c: examples/paillier.c examples/defer/twin.sed | $(LIBRARY)
	sed -f examples/defer/twin.sed $< >$@

target/release/paillier-twin: target/release/paillier-twin.c
	$(CC) $(CFLAGS) $(DEFER_FLAGS) $< $(DEFER_LINK)

# That it also builds without gmpgpu proves it plain.
target/release/paillier-gmp: target/release/paillier-twin.c | need-cc need-gmp
	$(CC) $(CFLAGS) $(WARNINGS) $< -o $@ -lgmp

# A machine that only runs them may lack libgmpxx.
target/release/paillier-cxx: examples/defer/paillier.cc | need-cxx
	$(CXX) $(CXXFLAGS) $(DEFER_FLAGS) $< -l:libgmpxx.a $(DEFER_LINK) -lgmp

target/release/paillier-omp: examples/defer/paillier-omp.c
	$(CC) $(CFLAGS) -fopenmp $(DEFER_FLAGS) $< $(DEFER_LINK)

target/release/read-at-once: bench/read-at-once.c
	$(CC) $(CFLAGS) $(DEFER_FLAGS) $< $(DEFER_LINK) -ldl

# Without a GPU, threads defer only if they leave cores idle.
test: test-twins
test-twins: $(DEMO) $(DEFER_PROGRAMS)
	$(ON_HOST) GMPGPU_THREADS=4 OMP_NUM_THREADS=2 bench/run-twins target/release 20 >/dev/null

# Programs that know nothing of gmpgpu, and whose threads' calls run as batches.

THREADS_PROGRAMS := target/release/schnorr target/release/bench-threads

.PHONY: test-threads-examples bench-threads

target/release/schnorr: examples/threads/schnorr.c
target/release/bench-threads: bench/threads.c
$(THREADS_PROGRAMS): | $(LIBRARY) need-cc need-gmp
	$(CC) $(CFLAGS) -fopenmp $(WARNINGS) $^ -o $@ -lgmp

bench-threads: $(THREADS_PROGRAMS) $(COMMAND) $$(PYTEST)
	$(WITH_PACKAGE) bench/run-threads target/release examples/threads/encrypt.py $(ARGS)

# gmpy2's wheel brings its own GMP.
test: test-threads-examples
test-threads-examples: $(THREADS_PROGRAMS) $(COMMAND) emulator $$(PYTEST)
	$(ON_HOST) $(WITH_PACKAGE) bench/run-threads target/release examples/threads/encrypt.py 20000 200 >/dev/null
	$(ON_EMULATOR) $(WITH_PACKAGE) $(COMMAND) run --report=target/test-encrypt.json \
		python3 examples/threads/encrypt.py --bits 128 --threads 16 100 2>/dev/null | grep -qx 'total: 4950'
	grep -Eq '"device_calls": *1[0-9][0-9],' target/test-encrypt.json
	$(ON_EMULATOR) $(WITH_PACKAGE) $(COMMAND) run --report=target/test-encrypt.json python3 examples/threads/encrypt.py \
		--bits 128 --threads 4 --core $$(taskset -cp $$$$ | grep -Eo "[0-9]+$$") 100 2>/dev/null | grep -qx 'total: 4950'
	grep -Eq '"device_calls": *1[0-9][0-9],' target/test-encrypt.json

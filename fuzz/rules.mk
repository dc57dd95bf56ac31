# The fuzz targets. They open a copy of the library whose own code alone has coverage counters, overflow checks
# and AddressSanitizer. Stable Rust takes the last only with RUSTC_BOOTSTRAP.

FUZZ := target/fuzz
FUZZ_SECONDS := 600
FUZZED_LIBRARY := $(FUZZ)/library/release/libgmpgpu.so
CARGO_FUZZ := target/tools/bin/cargo-fuzz

$(CARGO_FUZZ): | need-cargo need-cxx
	cargo install cargo-fuzz --version '^0.13' --locked --debug --root target/tools

$(FUZZED_LIBRARY): FORCE | need-cargo need-cc need-gmp
	RUSTC_BOOTSTRAP=gmpgpu cargo rustc --release --lib --target-dir $(FUZZ)/library -- -Copt-level=1 -Zsanitizer=address \
		-Cdebug-assertions -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=3 inline-8bit-counters pc-table)

# The library finds the sanitizer and libFuzzer in the target, whose own code gets no counters.
.PHONY: fuzzers fuzz
fuzzers: $(CARGO_FUZZ) $(FUZZED_LIBRARY) emulator
	RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Clink-arg=-rdynamic -Cllvm-args=-sanitizer-coverage-level=0' \
		$(CARGO_FUZZ) build --release --no-trace-compares --codegen-units 16 --target-dir $(FUZZ)

# The library compares addresses on the real stack, and some formats are malformed on purpose.
FUZZ_ASAN := detect_stack_use_after_return=0:check_printf=0:quarantine_size_mb=32:malloc_context_size=0

# $(call fuzz,TARGET,BACKEND) takes half of the time. The emulator is far slower, so it has a corpus of its own.
fuzz = mkdir -p $(FUZZ)/$1-$2 && $(ON_EMULATOR) LD_LIBRARY_PATH=$(EMULATOR):$(dir $(FUZZED_LIBRARY)) \
	GMPGPU_BACKEND=$2 GMPGPU_DEFER=all GMPGPU_HUGE_LIMBS=$(FUZZ_HUGE_LIMBS) ASAN_OPTIONS=$(FUZZ_ASAN) \
	$(FUZZ)/x86_64-unknown-linux-gnu/release/$1 -max_total_time=$$(($(FUZZ_SECONDS) / 2)) -max_len=200 -len_control=0 \
	-rss_limit_mb=4096 -entropic=0 -detect_leaks=0 -print_final_stats=1 -artifact_prefix=$(FUZZ)/$1-$2- $(ARGS) $(FUZZ)/$1-$2

soak: fuzz
fuzz: fuzz-programs fuzz-formats

fuzz-formats: FUZZ_HUGE_LIMBS := 2
fuzz-%: fuzzers
	$(call fuzz,$*,host)
	$(call fuzz,$*,cuda)

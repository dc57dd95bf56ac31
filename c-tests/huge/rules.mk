# The tests of huge numbers: our own, and those of GMP's suite that reach the hooks.

.PHONY: test-huge huge-suite conformance-huge

HUGE_TESTS := $(addprefix $(C_BUILD)/huge_,integers euclid limbs floats text process)

test: test-huge
test-huge: $(HUGE_TESTS) $(C_BUILD)/huge_faults $(LIBRARY) emulator
	@$(ON_EMULATOR) c-tests/run $(filter $(C_BUILD)/%,$^)

$(C_BUILD)/huge_%: c-tests/huge/%.c c-tests/huge/common.c $(wildcard c-tests/huge/*.h) $(C_BUILD)/harness.a $(C_HEADERS) | $(LIBRARY)
	$(CC) $(CFLAGS) $(C_FLAGS) $(filter %.c,$^) $(C_LINK)

HUGE_SUITE := target/conformance/programs
HUGE_SUITE_PROGRAMS := mpn/t-mul \
	$(addprefix mpz/,t-mul t-aorsmul t-tdiv t-fdiv dive t-sqrtrem t-pow t-powm_ui t-fac_ui t-bin convert) \
	$(addprefix mpz/,t-gcd t-lcm t-invert t-root t-perfsqr t-primorial_ui t-mfac_uiui t-lucnum_ui) \
	$(addprefix mpq/,t-aors t-md_2exp reuse) \
	$(addprefix mpf/,t-muldiv t-div t-ui_div t-sqrt t-sqrt_ui t-conv)
# The emulator is slow, so the programs do this share of their usual repetitions.
REPFACTOR = 0.02

huge-suite: $(LIBRARY) | need-cxx need-m4
	@c-tests/conformance/run $(dir $(LIBRARY)) target/conformance $(HUGE_SUITE_PROGRAMS)

conformance-huge: huge-suite emulator
	@$(ON_EMULATOR) GMP_CHECK_REPFACTOR=$(REPFACTOR) JOBS=$$(nproc) c-tests/huge/run-suite $(HUGE_SUITE)

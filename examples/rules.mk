# The demo. `make demo INPUT=FILE` runs it on FILE, and INPUT=- on standard input.

DEMO := target/release/paillier
INPUT = examples/ledger.txt

.PHONY: demo test-demo

.SECONDEXPANSION: # HEADERS is defined in a later fragment.
$(DEMO): examples/paillier.c $$(HEADERS) $(LIBRARY) | need-cc need-gmp
	$(CC) $(CFLAGS) $(WARNINGS) $(INCLUDES) $< -o $@ -L$(dir $(LIBRARY)) -lgmpgpu -Wl,-rpath,'$$ORIGIN'

# The name travels unexpanded in the environment, so neither make nor the shell interprets it.
unexport INPUT
demo: export DEMO_INPUT := $(value INPUT)
demo: $(DEMO)
	@$(DEMO) "$$DEMO_INPUT"

test: test-demo
test-demo: $(DEMO)
	examples/test-paillier.sh $(DEMO)

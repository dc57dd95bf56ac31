# The mix of all kinds of work. Here it runs small, on the emulator; the bundle takes it to a GPU.

MIXED := target/release/examples/mixed
KERNEL_ENTRIES := target/kernel-entries

$(MIXED): FORCE | $(LIBRARY)
	cargo build --release --package gmpgpu-tests --example mixed

# Each as the report names it.
$(KERNEL_ENTRIES): $(wildcard kernels/*.cu kernels/*/*.cu)
	@grep -o '__global__ [^{]*{' $^ | sed -E 's/^kernels\/(.*)\.cu:.* (\w+)\(\w+ \w+\) \{$$/\1:\2/' >$@

.PHONY: soak-mixed
soak: soak-mixed
soak-mixed: $(MIXED) emulator
	$(ON_EMULATOR) $(MIXED) 5000

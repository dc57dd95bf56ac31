# The headers, and installing them with the library and the command.

.PHONY: header test-header install

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

header: | need-cargo need-gmp
	GMPGPU_WRITE_HEADER=1 cargo test --release --test header

test: test-header
test-header: | need-cargo need-gmp
	cargo test --release --test header

# Under sudo there is seldom a cargo: what is already built will do.
install: $(if $(and $(wildcard $(LIBRARY)),$(wildcard $(COMMAND)),$(if $(shell command -v cargo),,without-cargo)),,build)
	@case "$(PREFIX)" in /*) ;; *) echo "gmpgpu: PREFIX must be an absolute path, not '$(PREFIX)'" >&2; exit 1;; esac
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(COMMAND)
	install -D -m 755 $(LIBRARY) "$(DESTDIR)$(PREFIX)/lib/libgmpgpu.so.$(VERSION)"
	ln -sf libgmpgpu.so.$(VERSION) "$(DESTDIR)$(PREFIX)/lib/libgmpgpu.so.0"
	ln -sf libgmpgpu.so.0 "$(DESTDIR)$(PREFIX)/lib/libgmpgpu.so"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" include/gmpgpu.h
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/gmpgpu" include/gmpgpu/*.h
	for name in gmpgpu gmpgpu-defer; do \
		sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' include/$$name.pc.in \
			| install -D -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/lib/pkgconfig/$$name.pc" || exit; \
	done

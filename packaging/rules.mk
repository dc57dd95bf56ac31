# Installing, uninstalling, and the release tarball. docs/install.md describes them.

.PHONY: install uninstall dist

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
TARBALL := target/gmpgpu-$(VERSION)-x86_64-linux.tar.gz

# The paths travel in the environment, so the shell does not interpret them.
install uninstall: export INSTALL_PREFIX = $(PREFIX)
install uninstall: export INSTALL_ROOT = $(DESTDIR)$(PREFIX)
install uninstall:
	@case "$$INSTALL_PREFIX" in \
		*[:\;]*) echo "gmpgpu: PREFIX must not have ':' or ';', which search paths take for separators" >&2; exit 1;; \
		/*) ;; \
		*) echo "gmpgpu: PREFIX must be an absolute path, not '$$INSTALL_PREFIX'" >&2; exit 1;; \
	esac
	@packaging/files $@ $(VERSION) "$$INSTALL_ROOT"

# Under sudo there is seldom a cargo: what is already built will do.
install: $(if $(and $(wildcard $(LIBRARY)),$(wildcard $(COMMAND)),$(if $(shell command -v cargo),,without-cargo)),,build)

dist: build
	@packaging/dist $(VERSION) $(TARBALL)

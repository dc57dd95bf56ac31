# Trials too long for `make test`. A fragment joins in with `soak: NAME`.

.PHONY: soak

include $(wildcard tests/soak/*/rules.mk)

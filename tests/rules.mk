include tests/emulator/rules.mk

# Builds GMP's test programs against the library and runs them, in the current folder.
# libgmp comes after it, for the internal functions that gmp.h does not declare.

VPATH := $(SOURCE)
CONFIGURED := .
CPPFLAGS := $(WRAPPING) -DHAVE_CONFIG_H -I$(CONFIGURED) -I$(SOURCE) -I$(SOURCE)/tests
CFLAGS := -std=gnu17 -O1 -w
CXXFLAGS := -O1 -w
LDLIBS := -L$(LIBRARY_FOLDER) -Wl,--no-as-needed -lgmpgpu -lgmp -lm
SUPPORT := $(patsubst %,tests/%.o,memory misc refmpf refmpn refmpq refmpz spinner trace)

.PHONY: all FORCE
.SECONDARY:

all: $(PROGRAMS:=.status)

$(SUPPORT): $(OUR_HEADERS)

libtests.a: $(SUPPORT)
	$(AR) rcs $@ $^

tests/%: tests/%.c libtests.a
	$(CC) $(CPPFLAGS) $(CFLAGS) -o $@ $^ $(LDLIBS)

tests/%: tests/%.cc libtests.a tests/cxx/clocale.o
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -o $@ $< $(if $(filter %/t-locale,$@),tests/cxx/clocale.o) libtests.a -lgmpxx $(LDLIBS)

$(PROGRAMS:=.status): %.status: % FORCE
	rm -f $*.bindings.* $*.json
	LD_LIBRARY_PATH=$(LIBRARY_FOLDER) $(SETTINGS) LD_DEBUG=bindings LD_DEBUG_OUTPUT=$*.bindings $* >$*.log 2>&1; echo $$? >$@

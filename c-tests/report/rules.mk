# The report and the profile, on programs that know nothing of gmpgpu.

.PHONY: test-report

REPORT_PROGRAMS := $(C_BUILD)/report/plain $(C_BUILD)/report/deferring

test: test-report
test-report: $(REPORT_PROGRAMS) $(LIBRARY) | need-python3
	@$(ON_HOST) python3 c-tests/report/test.py $(LIBRARY) $(REPORT_PROGRAMS)

$(C_BUILD)/report/plain: REPORT_FLAGS = -lgmp
# At a fixed address, which addr2line counts differently.
$(C_BUILD)/report/deferring: REPORT_FLAGS = -no-pie -DGMPGPU_DEFER $(INCLUDES) -L$(dir $(LIBRARY)) -lgmpgpu
$(REPORT_PROGRAMS): c-tests/report/programs.cc $(HEADERS) | $(LIBRARY) need-cxx need-gmp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O1 -g -pthread $(WARNINGS) $< -o $@ $(REPORT_FLAGS)

# Each tests/fuzz/NAME.c is a libFuzzer target. It starts from the files in tests/fuzz/seeds/NAME/
# and the words of tests/fuzz/NAME.dict, where these exist. FUZZERS narrows a run:
# make fuzz FUZZERS=jdl FUZZ_SECONDS=60

FUZZERS ?= $(sort $(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 600
FUZZ_SMOKE_RUNS ?= 5000
FUZZ_BUILD := $(BUILD)/fuzz

.PHONY: fuzzers fuzz fuzz-smoke

fuzzers:
	@tools/install-packages tools/packages/build.txt tools/packages/test.txt
	@$(MAKE) --no-print-directory -s -j$$(nproc) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined $(FUZZERS:%=$(FUZZ_BUILD)/fuzzers/%)

fuzz: fuzzers
	@tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_BUILD)/corpus '-max_total_time=$(FUZZ_SECONDS)' $(FUZZERS)

# From the seeds alone, with a fixed seed for the mutations.
fuzz-smoke:
	@tools/install-packages tools/packages/build.txt tools/packages/test.txt
	@$(MAKE) --no-print-directory -s -j$$(nproc) $(SANITIZED) $(FUZZERS:%=$(SANITIZED_BUILD)/fuzzers/%)
	@rm -rf $(SANITIZED_BUILD)/smoke
	@tests/fuzz/run $(SANITIZED_BUILD) $(SANITIZED_BUILD)/smoke '-seed=1 -runs=$(FUZZ_SMOKE_RUNS)' $(FUZZERS)

# See STANDS_IN_FOR in tests/fuzz/fuzz.h.
$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(MODULE_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(PROGRAM_LIBS) $(MODULE_LIBS) \
		$$(sed -n 's/.*STANDS_IN_FOR(\([a-z_]*\)).*/-Wl,--wrap=\1/p' tests/fuzz/$*.c)

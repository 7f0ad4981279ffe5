# TESTS narrows a run: make check TESTS=tests/fast/jdl.bats
TESTS ?= $(wildcard tests/live/*.bats tests/mock/*.bats) $(FAST_TESTS)
FAST_TESTS := $(wildcard tests/fast/*.bats tests/unit/*.c)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))

# `make test` runs these on the optimised build, and the rest under the sanitizers, where cebatch
# starts twenty times as slowly. Memory can be capped only on the optimised build.
SOURCE_TESTS := tests/fast/project.bats
SANITIZED_LIVE_TESTS := tests/live/conformance.bats tests/live/gateway.bats
UNSANITIZED_TESTS := $(SOURCE_TESTS) tests/mock/limits.bats \
	$(filter-out $(SANITIZED_LIVE_TESTS),$(wildcard tests/live/*.bats))
OPTIMISED_TESTS := $(UNSANITIZED_TESTS) $(wildcard tests/unit/*.c)

# Unoptimised, it compiles seven times as fast. The counters let `make fuzz-smoke` use it too.
SANITIZED_BUILD := $(BUILD)/sanitized
SANITIZED := BUILD=$(SANITIZED_BUILD) CC=clang SANITIZE=address,undefined WERROR=-Werror=implicit-function-declaration \
	CFLAGS='-O0 -g1 -fsanitize-coverage=inline-8bit-counters,pc-table'

.PHONY: test chaos check check-fast check-sanitized sanitized unit-tests demo

test:
	@tools/install-packages tools/packages/build.txt tools/packages/test.txt
	@tools/install-packages --if-possible tools/packages/test-optional.txt
	@echo 'Building $(BUILD) and $(SANITIZED_BUILD)'
	@$(MAKE) --no-print-directory -s -j$$(nproc) all unit-tests sanitized
	@tests/run $(SANITIZED_BUILD) $(filter-out $(UNSANITIZED_TESTS),$(TESTS)) \
		$(BUILD) $(filter $(OPTIMISED_TESTS),$(TESTS))

check: all unit-tests
	@tests/run $(BUILD) $(TESTS)

check-fast: all unit-tests
	@tests/run $(BUILD) $(FAST_TESTS)

check-sanitized: sanitized
	@tests/run $(SANITIZED_BUILD) $(filter-out $(SOURCE_TESTS),$(TESTS))

# On each of two private schedulers. `make test` has one short round of each.
CHAOS_JOBS ?= 40
CHAOS_SEED ?= 1
chaos: chaos-sge chaos-slurm
chaos-%: all
	@tests/chaos/run $(BUILD) $* --jobs $(CHAOS_JOBS) --seed $(CHAOS_SEED)

sanitized:
	@$(MAKE) --no-print-directory $(SANITIZED) all unit-tests

unit-tests: $(UNIT_TESTS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(MODULE_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(PROGRAM_LIBS) $(MODULE_LIBS) -lcmocka

demo:
	@tools/install-packages tools/packages/build.txt
	@echo 'Building $(PROGRAM)'
	@$(MAKE) --no-print-directory -s -j$$(nproc) all
	@examples/demo $(PROGRAM)

# TESTS narrows a run: make check TESTS=tests/fast/jdl.bats

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))

.PHONY: test check check-sanitized unit-tests demo

test:
	@tools/install-packages tools/packages/build.txt tools/packages/test.txt
	@tools/install-packages --if-possible tools/packages/test-optional.txt
	@$(MAKE) --no-print-directory -j$$(nproc) check
	@$(MAKE) --no-print-directory -j$$(nproc) check-sanitized

check: all unit-tests
	@tests/run $(BUILD) $(TESTS)

check-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized SANITIZE=address,undefined \
		CFLAGS='-O1 -g' check

unit-tests: $(UNIT_TESTS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(FULL_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(FULL_LIBS) -lcmocka

demo:
	@tools/install-packages tools/packages/build.txt
	@echo 'Building $(PROGRAM)'
	@$(MAKE) --no-print-directory -s -j$$(nproc) all
	@examples/demo $(PROGRAM)

C_FILES = $(sort $(shell find $(SOURCE_DIRS) tests bench -name '*.[ch]'))
SHELL_FILES = $(sort $(shell find $(SOURCE_DIRS) tests tools bench examples .ci -type f \
	\( -name '*.sh' -o -name '*.bash' -o -name '*.bats' \) -print -o -type f -perm -u+x \
	-exec grep -lE '^\#!/bin/(ba)?sh' {} +))
# LINT_FILES narrows clang-tidy: make tidy LINT_FILES='cmd/submit.c'
LINT_FILES ?= $(filter %.c,$(C_FILES))

.PHONY: lint format tidy

lint:
	@tools/install-packages tools/packages/build.txt tools/packages/lint.txt
	@echo clang-format && clang-format --dry-run --Werror $(C_FILES)
	@echo shellcheck && shellcheck -x $(SHELL_FILES)
	@$(MAKE) --no-print-directory -s -j$$(nproc) BUILD=$(BUILD)/strict WERROR=-Werror all unit-tests
	@$(MAKE) --no-print-directory tidy

tidy: $(BUILD)/gen/jdl/grammar.c
	@echo clang-tidy && printf '%s\n' $(LINT_FILES) | xargs -P $$(nproc) -I{} \
		clang-tidy --quiet {} -- $(SOURCE_FLAGS) -DCEBATCH_FULL -fno-caret-diagnostics

format:
	@clang-format -i $(C_FILES)

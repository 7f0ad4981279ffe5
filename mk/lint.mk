C_FILES = $(sort $(shell find $(SOURCE_DIRS) tests bench -name '*.[ch]'))
SHELL_FILES = $(sort $(shell find $(SOURCE_DIRS) tests tools bench examples .ci -type f \
	\( -name '*.sh' -o -name '*.bash' -o -name '*.bats' \) -print -o -type f -perm -u+x \
	-exec grep -lE '^\#!/bin/(ba)?sh' {} +))
# LINT_FILES narrows clang-tidy: make tidy LINT_FILES='cmd/submit.c'
LINT_FILES ?= $(filter-out tests/fixtures/%,$(filter %.c,$(C_FILES)))
# The static analyser takes nine tenths of clang-tidy's time, so `make lint` gives it only the files
# that changed last. Their number is fixed, because a fresh clone cannot know what was checked before.
ANALYSED_COUNT ?= 10
LAST_CHANGED = $(shell { git ls-files --others --exclude-standard '*.c'; git diff --name-only HEAD '*.c'; \
	git log -50 --format= --name-only -- '*.c'; } 2>/dev/null | awk '!seen[$$0]++')
ANALYSED_FILES ?= $(wordlist 1,$(ANALYSED_COUNT),$(filter $(LINT_FILES),$(LAST_CHANGED)))
MPI_FLAGS = $(patsubst -I%,-isystem%,$(shell $(PKG_CONFIG) --cflags ompi-c))
STRICT_BUILD := $(if $(WERROR),$(BUILD),$(BUILD)/strict)

# $(call clang_tidy,FILES,FILES_IN_ONE_PROCESS,OPTION). The analyser carries state between files.
clang_tidy = echo $(1) | xargs -r -P $$(nproc) -n $(2) sh -c 'clang-tidy --quiet $(3) "$$@" -- \
	$(subst ','\'',$(SOURCE_FLAGS)) $(MPI_FLAGS) -fno-caret-diagnostics' -

.PHONY: lint lint-deep format tidy

lint:
	@tools/install-packages tools/packages/build.txt tools/packages/lint.txt
	@echo clang-format && clang-format --dry-run --Werror $(C_FILES)
	@echo shellcheck && echo $(SHELL_FILES) | xargs -P $$(nproc) -n 16 shellcheck -x
	@$(MAKE) --no-print-directory -s -j$$(nproc) BUILD=$(STRICT_BUILD) WERROR=-Werror all unit-tests
	@$(MAKE) --no-print-directory -s $(BUILD)/gen/jdl/grammar.c
	@echo clang-tidy && $(call clang_tidy,$(filter-out $(ANALYSED_FILES),$(LINT_FILES)),16,"--checks=-clang-analyzer-*")
	@echo clang-tidy with the static analyser && $(call clang_tidy,$(ANALYSED_FILES),1)

lint-deep:
	@$(MAKE) --no-print-directory lint ANALYSED_FILES='$(LINT_FILES)'

tidy: $(BUILD)/gen/jdl/grammar.c
	@echo clang-tidy && $(call clang_tidy,$(LINT_FILES),1)

format:
	@clang-format -i $(C_FILES)

# `make` only builds; `make demo` and `make test` first install what they lack.

VERSION := 0.1.0
BUILD ?= build

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
WARNINGS := -Wall -Wextra -Wformat=2 -Wno-format-nonliteral -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(WERROR)
# Not -fPIE, since the modules are linked from the same objects as the program.
HARDENING := -fPIC -fno-semantic-interposition \
	-fstack-protector-strong -fstack-clash-protection -Werror=format-security \
	$(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),-fcf-protection)
PKG_CONFIG ?= pkg-config
PROGRAM_PACKAGES := jansson
MODULE_PACKAGES := libxml-2.0 libcurl openssl libpcre2-8 sqlite3

ifdef SANITIZE
SANITIZER_FLAGS := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer \
	-DCEBATCH_SANITIZE
endif

LIBRARY_CFLAGS := $(patsubst -I%,-isystem%,\
	$(shell $(PKG_CONFIG) --cflags $(PROGRAM_PACKAGES) $(MODULE_PACKAGES) 2>/dev/null))
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DCEBATCH_VERSION='"$(VERSION)"' -I. -I$(BUILD)/gen \
	$(LIBRARY_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(HARDENING) $(CFLAGS) $(SANITIZER_FLAGS) -MMD -MP
LINK_FLAGS = $(CFLAGS) $(SANITIZER_FLAGS) -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed $(LDFLAGS)
# Relocating the sanitizers' tables would take a third of each start.
LINK = $(CC) $(if $(SANITIZE),-no-pie,-pie) $(LINK_FLAGS)
# Silent under make -s, whose one-letter options are the first word of MAKEFLAGS.
SHOW_PROGRESS = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo)
PROGRAM_LIBS = $(shell $(PKG_CONFIG) --libs $(PROGRAM_PACKAGES)) -ldl
ifdef SANITIZE
# AddressSanitizer looks for C++'s throw at the start, and libscitokens comes later.
PROGRAM_LIBS += -Wl,--no-as-needed -lstdc++ -Wl,--as-needed
endif
# Thanks to --as-needed, each module depends only on those that it calls.
MODULE_LIBS = $(shell $(PKG_CONFIG) --libs $(PROGRAM_PACKAGES) $(MODULE_PACKAGES)) -lvomsapi \
	-lSciTokens -ldl

SOURCE_DIRS := $(wildcard base jdl site translators store backends jobs gateway cron cmd)
SOURCES := $(sort $(shell find $(SOURCE_DIRS) -name '*.c'))
MODULE_SOURCES := $(filter %_module.c,$(SOURCES))
LIBRARY_SOURCES := $(filter-out cmd/main.c $(MODULE_SOURCES),$(SOURCES))
BACKENDS := $(shell sed -n 's/^BACKEND.\([a-z0-9_]*\),.*/\1/p' backends/backends.def)
BACKEND_KEYS := $(wildcard $(BACKENDS:%=backends/%/keys.def))
# Scripts, style sheets and the like become C strings: a/b.sh is `embedded_a_b_sh`.
EMBEDDED := $(sort $(shell find $(SOURCE_DIRS) -name '*.sh' -o -name '*.css'))
GENERATED := jdl/grammar.c jdl/lexer.c $(EMBEDDED:%=%.c)

LIBRARY := $(BUILD)/libcebatch.a
PROGRAM := $(BUILD)/bin/cebatch
LIBEXEC := $(BUILD)/libexec/cebatch
MODULES := $(patsubst %_module.c,$(LIBEXEC)/%.so,$(notdir $(MODULE_SOURCES)))
MODULE_OBJECTS := $(MODULE_SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM) $(MODULES) $(LIBEXEC)/cebatch-full

$(PROGRAM): $(BUILD)/obj/cmd/main.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PROGRAM_LIBS)

# See base/module.h. The sanitizers' symbols come from the program.
$(MODULES): $(LIBEXEC)/%.so: $(MODULE_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) -shared $(LINK_FLAGS) -Wl,--exclude-libs,ALL $(if $(SANITIZE),,-z defs) -o $@ \
		$(filter %/$*_module.o,$^) $(LIBRARY) $(MODULE_LIBS)

# Sites' sudoers files know the program by this name.
$(LIBEXEC)/cebatch-full: $(PROGRAM)
	@mkdir -p $(@D)
	@ln -sf ../../bin/cebatch $@

# q, because objects from different folders may share a name.
$(LIBRARY): $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o) $(GENERATED:%.c=$(BUILD)/gen/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c Makefile | $(BUILD)/gen/jdl/grammar.c
	@mkdir -p $(@D)
	@$(SHOW_PROGRESS) "CC $<"
	@$(COMPILE) -c -o $@ $<

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(BUILD)/gen/jdl/grammar.c
	@$(COMPILE) -Wno-unused-parameter -Wno-unused-function -Wno-missing-prototypes \
		-Wno-unused-but-set-variable -c -o $@ $<

# What the folders above backends/ may know of the schedulers: their names and their site keys.
$(BUILD)/gen/table/names.h: backends/backends.def $(BACKEND_KEYS)
	@mkdir -p $(@D)
	@cp $< $(@D)
	@cat $(BACKEND_KEYS) >$(@D)/keys.def
	@echo '#define BACKEND_NAMES "$(BACKENDS)"' >$@

$(BUILD)/gen/jdl/grammar.c: jdl/grammar.y | $(BUILD)/gen/table/names.h
	@mkdir -p $(@D)
	bison -Wall -Werror --defines=$(@:.c=.h) -o $@ $<

$(BUILD)/gen/jdl/lexer.c: jdl/lexer.l
	@mkdir -p $(@D)
	flex -Cfe -o $@ $<

$(EMBEDDED:%=$(BUILD)/gen/%.c): $(BUILD)/gen/%.c: % tools/embed
	@mkdir -p $(@D)
	@tools/embed $< >$@

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)

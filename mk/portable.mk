# A tarball for any x86-64 Linux with glibc 2.17 or later, built with conda-forge's compiler and libraries.
MICROMAMBA ?= micromamba
PORTABLE := $(abspath $(BUILD))/portable
PORTABLE_NAME := cebatch-$(VERSION)-linux-x86_64
PORTABLE_TARBALL := $(BUILD)/$(PORTABLE_NAME).tar.gz
TOOLCHAIN := $(PORTABLE)/toolchain

# The override keeps the solver to packages that run on that glibc.
CONDA_CREATE = CONDA_OVERRIDE_GLIBC=2.17 $(MICROMAMBA) create --quiet --yes --no-rc --override-channels -c conda-forge

.PHONY: portable check-portable bench-portable

$(PORTABLE)/installed: tools/packages/conda-compiler.txt tools/packages/conda-libraries.txt
	@command -v $(MICROMAMBA) >/dev/null || { echo 'make portable needs micromamba; or set MICROMAMBA' >&2 && exit 1; }
	rm -rf $(PORTABLE)
	$(CONDA_CREATE) -p $(TOOLCHAIN) $$(cat $^)
	@# libiconv comes with libxml2. Its header would stand in for glibc's.
	rm $(TOOLCHAIN)/include/iconv.h
	@# The copies that are shipped must not seek their configuration in a directory of this build.
	$(CONDA_CREATE) -p $(PORTABLE)/libraries --relocate-prefix /nonexistent $$(cat $(lastword $^))
	@touch $@

portable: $(PORTABLE)/installed
	rm -rf $(PORTABLE)/staged
	$(MAKE) -s -j$$(nproc) install BUILD=$(PORTABLE)/build DESTDIR=$(PORTABLE)/staged PREFIX=/opt/$(PORTABLE_NAME) \
		CC=$(TOOLCHAIN)/bin/x86_64-conda-linux-gnu-gcc CFLAGS='-O2 -D_FORTIFY_SOURCE=2' \
		CPPFLAGS='-isystem $(TOOLCHAIN)/include' LDFLAGS='-L$(TOOLCHAIN)/lib -Wl,-rpath,$(TOOLCHAIN)/lib' \
		PKG_CONFIG='env PKG_CONFIG_LIBDIR=$(TOOLCHAIN)/lib/pkgconfig $(TOOLCHAIN)/bin/pkg-config'
	PATH=$(TOOLCHAIN)/bin:$$PATH tools/bundle-libraries $(PORTABLE)/staged/opt/$(PORTABLE_NAME) $(PORTABLE)/libraries
	tar -czf $(PORTABLE_TARBALL) --sort=name --owner=0 --group=0 --numeric-owner -C $(PORTABLE)/staged/opt $(PORTABLE_NAME)

check-portable: portable
	@tools/install-packages tools/packages/test.txt
	@tests/check-portable $(PORTABLE_TARBALL) $(TOOLCHAIN)/x86_64-conda-linux-gnu/sysroot

bench-portable: portable
	@tools/install-packages tools/packages/bench.txt
	@DRY_RUN_TARGET=2.5 bench/dry-run.sh $(PORTABLE)/staged/opt/$(PORTABLE_NAME)

# The program finds its modules at ../libexec/cebatch, so bin and libexec always share a PREFIX.
PREFIX ?= /usr/local
INSTALL ?= install
TARGET = $(DESTDIR)$(PREFIX)
GUIDES := $(BUILD)/share/cebatch.1 $(BUILD)/share/cebatch.conf.5 $(BUILD)/share/completion.bash
DIST_NAME := cebatch-$(VERSION)

.PHONY: guides install uninstall dist deb rpm check-install check-rpm

guides: $(GUIDES)

$(BUILD)/share/cebatch.1: TABLE := man
$(BUILD)/share/cebatch.conf.5: TABLE := site-man
$(BUILD)/share/completion.bash: TABLE := bash-completion
$(GUIDES): $(PROGRAM)
	@mkdir -p $(@D)
	$(PROGRAM) reference --site /dev/null $(TABLE) >$@

# $(call install_tree,FROM,TO) keeps links, and gives modes that do not depend on the umask.
install_tree = $(INSTALL) -d "$(2)" && cp -RP --remove-destination $(1)/. "$(2)" && \
	chmod -R u=rwX,go=rX "$(2)"

install: all guides
	$(INSTALL) -D -m 755 $(PROGRAM) "$(TARGET)/bin/cebatch"
	$(call install_tree,$(LIBEXEC),$(TARGET)/libexec/cebatch)
	@# BLAH sources the hooks, so they cannot find the program from their own place.
	sed -i "s|^cebatch_program=.*|cebatch_program='$(PREFIX)/bin/cebatch'|" \
		"$(TARGET)"/libexec/cebatch/*_local_submit_attributes.sh
	$(INSTALL) -D -m 644 $(BUILD)/share/cebatch.1 "$(TARGET)/share/man/man1/cebatch.1"
	$(INSTALL) -D -m 644 $(BUILD)/share/cebatch.conf.5 "$(TARGET)/share/man/man5/cebatch.conf.5"
	$(INSTALL) -D -m 644 $(BUILD)/share/completion.bash \
		"$(TARGET)/share/bash-completion/completions/cebatch"
	$(call install_tree,examples,$(TARGET)/share/doc/cebatch/examples)
	$(call install_tree,docs,$(TARGET)/share/doc/cebatch/docs)
	$(INSTALL) -m 644 README.md "$(TARGET)/share/doc/cebatch"
	$(call install_tree,cron/schedule,$(TARGET)/share/cebatch/schedule)

uninstall:
	cd "$(TARGET)" && rm -rf bin/cebatch libexec/cebatch share/cebatch share/doc/cebatch \
		share/man/man1/cebatch.1 share/man/man5/cebatch.conf.5 \
		share/bash-completion/completions/cebatch

# Of the last commit, so that the same commit always gives the same archive.
dist:
	@mkdir -p $(BUILD)
	git -c tar.umask=022 archive --prefix=$(DIST_NAME)/ -o $(BUILD)/$(DIST_NAME).tar.gz HEAD

deb:
	@tools/install-packages tools/packages/build.txt tools/packages/install.txt
	@$(MAKE) --no-print-directory dist
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -xf $(BUILD)/$(DIST_NAME).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/$(DIST_NAME) && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --no-sign

# Debian's rpm knows no installed packages, neither hardens nor strips, and compresses only under bash.
RPM_ELSEWHERE := --nodeps --define 'optflags $(CFLAGS)' --define 'build_ldflags -s' \
	--define '__brp_compress bash /usr/lib/rpm/brp-compress'

rpm:
	@tools/install-packages tools/packages/build.txt tools/packages/rpm.txt
	@$(MAKE) --no-print-directory dist
	rm -rf $(BUILD)/rpm
	env -u MAKEFLAGS -u BUILD rpmbuild -ba $(if $(wildcard /etc/debian_version),$(RPM_ELSEWHERE)) \
		--define '_topdir $(abspath $(BUILD))/rpm' --define '_sourcedir $(abspath $(BUILD))' rpm/cebatch.spec

check-rpm: rpm
	@tests/check-rpm $(BUILD)/rpm

check-install:
	@tools/install-packages tools/packages/build.txt tools/packages/install.txt
	@$(MAKE) --no-print-directory -s -j$$(nproc) all
	@tests/check-install $(PROGRAM)

# Each script in bench/ measures one thing beside its baseline. BENCHES narrows a run.
BENCHES ?= $(sort $(wildcard bench/*.sh))

.PHONY: bench

bench:
	@tools/install-packages tools/packages/build.txt tools/packages/bench*.txt
	@$(MAKE) --no-print-directory -s -j$$(nproc) all
	@status=0; for bench in $(BENCHES); do $$bench $(BUILD) || status=1; done; exit $$status

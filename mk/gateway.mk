# What BLAH and gateways call: links to the program, and the hooks that BLAH sources.
BATCH_SYSTEMS := sge pbs slurm
GATEWAY_LINKS := $(addprefix $(LIBEXEC)/,blahpd pbs_status.py slurm_status.py \
	$(foreach verb,submit status cancel hold resume ping,$(BATCH_SYSTEMS:%=%_$(verb).sh)))
GATEWAY_HOOKS := $(BATCH_SYSTEMS:%=$(LIBEXEC)/%_local_submit_attributes.sh)

all: $(GATEWAY_LINKS) $(GATEWAY_HOOKS)

$(GATEWAY_LINKS): | $(PROGRAM)
	@mkdir -p $(@D)
	@ln -sf ../../bin/cebatch $@

$(GATEWAY_HOOKS): $(LIBEXEC)/%_local_submit_attributes.sh: gateway/hook.in
	@mkdir -p $(@D)
	@sed -e 's|@PROGRAM@|$(abspath $(PROGRAM))|' -e 's|@LRMS@|$*|' $< >$@
	@chmod +x $@

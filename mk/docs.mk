.PHONY: docs

docs: all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" tools/update-docs

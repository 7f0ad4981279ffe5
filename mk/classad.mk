# Compares the evaluator with HTCondor's ClassAd library. Unless CLASSAD_PYTHON names a Python that
# has the module classad2, micromamba installs one from conda-forge into the build directory.
CLASSAD_PYTHON ?= $(BUILD)/htcondor/bin/python
CLASSAD_SEED ?= 1
CLASSAD_COUNT ?= 300000

.PHONY: check-classad

check-classad: $(BUILD)/tests/classad-evaluate $(filter $(BUILD)/%,$(CLASSAD_PYTHON))
	@CONDOR_CONFIG=/dev/null $(CLASSAD_PYTHON) tests/classad/compare.py $< $(CLASSAD_SEED) $(CLASSAD_COUNT)

$(BUILD)/tests/classad-evaluate: $(BUILD)/obj/tests/classad/evaluate.o $(MODULE_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(PROGRAM_LIBS) $(MODULE_LIBS)

$(BUILD)/htcondor/bin/python:
	micromamba create -q -y -p $(abspath $(BUILD)/htcondor) -c conda-forge python-htcondor

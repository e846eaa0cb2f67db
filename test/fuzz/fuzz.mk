.PHONY: fuzz

# Fuzzes the model format of each method, with clang's libFuzzer.
FUZZ ?= auto stem sjs stlfda grucm rocket
FUZZ_SECONDS ?= 60

$(eval $(call compile_rules,build/fuzz,clang $$(COMMON_FLAGS) -w $$(SANITIZE) -fsanitize=fuzzer-no-link))

build/fuzz/model_fuzz: \
		$(call objects,build/fuzz,test/fuzz/model_fuzz.c $(CORE_SOURCES) $(UNIT_SUPPORT))
	clang $(SANITIZE) -fsanitize=fuzzer $^ -lcmocka $(CORE_LIBS) -o $@

fuzz: $(addprefix fuzz-,$(FUZZ))
fuzz-%: build/fuzz/model_fuzz
	mkdir -p build/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=build/corpus/$*- build/corpus/$*

# "make fuzz FUZZ=name FUZZ_SECONDS=600" fuzzes a parser: those of the core with clang's libFuzzer,
# and those of src/pg with seeded mutations in a server. FUZZ_SEED repeats a run.
.PHONY: fuzz

FUZZ_CORE = auto stem sjs stlfda grucm rocket detector clusters format_1 series packed_text seen
FUZZ_SQL = text ts options states arguments sections requests replies
FUZZ ?= $(FUZZ_CORE) $(FUZZ_SQL)
FUZZ_SECONDS ?= 60
FUZZ_SEED ?= $(shell date +%s)
FUZZ_TARGETS = $(wildcard test/fuzz/*target.c) test/fuzz/model_seeds.c test/fuzz/mutate.c \
	$(CORE_SOURCES) $(UNIT_SUPPORT)

fuzz: $(addprefix fuzz-,$(FUZZ))

# Tracing comparisons helps to get past a parser's checks, but only slows the kernels.
$(eval $(call compile_rules,build/fuzz,clang $$(COMMON_FLAGS) -D_GNU_SOURCE -w $$(SANITIZE) \
	-fsanitize=fuzzer-no-link $$(if $$(findstring _kernels,$$<),-fno-sanitize-coverage=trace-cmp)))

build/fuzz/libfuzzer: $(call objects,build/fuzz,test/fuzz/libfuzzer.c $(FUZZ_TARGETS))
	clang $(SANITIZE) -fsanitize=fuzzer $^ -lcmocka $(CORE_LIBS) -o $@

$(addprefix fuzz-,$(FUZZ_CORE)): fuzz-%: build/fuzz/libfuzzer
	mkdir -p build/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -seed=$(FUZZ_SEED) -timeout=20 -verbosity=0 -mutate_depth=2 \
		-artifact_prefix=build/corpus/$*- build/corpus/$*

build/fuzz.so: $(call objects,$(OBJECT_DIR),test/fuzz/module.c test/fuzz/mutate.c) \
		build/linked-for-$(SERVER_ID)
	$(CC) $(CFLAGS) -shared $(filter %.o,$^) -o $@

$(addprefix fuzz-,$(FUZZ_SQL)): fuzz-%: all build/fuzz.so
	SERVER_OPTIONS='-c track_activity_query_size=16kB' \
		$(SERVER) test/fuzz/run.sh $* $(FUZZ_SEED) $(FUZZ_SECONDS)

# The short replays: test/tap/fuzz.sql, and a unit test that runs unless UNIT names others.
tap: build/fuzz.so
unit: $(if $(filter file,$(origin UNIT)),unit-fuzz)

$(UNIT_DIR)/fuzz_test: \
		$(call objects,$(UNIT_DIR),test/fuzz/replay.c $(FUZZ_TARGETS))
	$(CC) $(UNIT_FLAGS) $^ -lcmocka $(CORE_LIBS) -o $@

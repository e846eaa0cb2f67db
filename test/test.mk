# The demo, the tests and the benchmarks. Each runs on a throw-away server.

SUBMAKE = $(MAKE) -s --no-print-directory -j$(shell nproc)
SERVER = PG_CONFIG='$(PG_CONFIG)' test/server.sh
export DATA_SET
export PATH := $(PATH):$(CURDIR)/build/tools/bin

.PHONY: demo psql bench test lint format tidy unit tap regress recipes clean-build

demo:
	@test/setup.sh
	@$(SUBMAKE) all
	@$(SERVER) --keep demo test/demo/run.sh "$$DATA_SET"

psql:
	@test -d build/demo.server -a -z "$$DATA_SET" || $(SUBMAKE) demo
	@$(SUBMAKE) all
	@$(SERVER) --keep demo psql

PYTHON ?= python3
bench:
	@test/setup.sh
	@$(SUBMAKE) all
	@set -f; $(SERVER) $(PYTHON) test/bench/run.py "$$DATA_SET" $(ONLY)

test:
	@test/setup.sh --tests
	@$(SUBMAKE) WERROR=-Werror all lint
	@$(SUBMAKE) WERROR=-Werror -Otarget unit
	@$(SUBMAKE) tap
	@$(SUBMAKE) regress recipes reliability
	@echo 'Not run here: test-versions, test-aarch64, test-nehalem and test-install.'

C_FILES = $(sort $(wildcard src/*/*.[ch] src/*/*/*.[ch] test/*/*.[ch]))
TIDY_FLAGS = $(COMMON_FLAGS) -D_GNU_SOURCE -DSIMD_SUFFIX=baseline -DMTS_ASSERTIONS \
	-isystem $(includedir_server)

lint: tidy
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck .ci/run $(wildcard test/*.sh test/*/*.sh)
	ruff check --quiet test
	ruff format --quiet --check test
	python3 test/check_examples.py
	python3 test/check_includes.py
	python3 test/check_source.py
	@if grep -n no_plan test/tap/*.sql; then \
		echo "State plan(N), or a check over no rows can vanish unseen."; exit 1; fi

format:
	clang-format -i $(C_FILES)
	ruff format --quiet test

tidy: $(patsubst %,build/tidy/%.ok,$(filter %.c,$(C_FILES)))
build/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(TIDY_FLAGS) > $@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

# Each test/unit/*_test.c is a program, linked with the core and the other files of that folder.
SANITIZE = -g -O1 -DMTS_ASSERTIONS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
UNIT ?= $(patsubst test/unit/%_test.c,%,$(wildcard test/unit/*_test.c))
UNIT_SUPPORT = $(filter-out %_test.c,$(wildcard test/unit/*.c))
UNIT_DIR = build/asan
UNIT_FLAGS = $(SANITIZE)

$(eval $(call compile_rules,$(UNIT_DIR),$$(CC) $$(COMMON_FLAGS) -D_GNU_SOURCE $$(UNIT_FLAGS)))

$(UNIT_DIR)/%_test: $(UNIT_DIR)/test/unit/%_test.o \
		$(call objects,$(UNIT_DIR),$(CORE_SOURCES) $(UNIT_SUPPORT))
	$(CC) $(UNIT_FLAGS) $^ -lcmocka $(CORE_LIBS) -o $@

.SECONDARY:
unit: $(addprefix unit-,$(UNIT))
unit-%: $(UNIT_DIR)/%_test
	$(EMULATOR) $<

TAP ?= $(patsubst test/tap/%.sql,%,$(wildcard test/tap/*.sql))
tap: all
	$(SERVER) test/tap/run.sh $(TAP)

EXAMPLES ?= $(patsubst sql/%.sql,%,$(wildcard sql/*.sql))
regress: all
	$(SERVER) test/regress.sh $(top_builddir)/src/test/regress/pg_regress $(EXAMPLES)

recipes: all
	PG_CONFIG='$(PG_CONFIG)' test/recipes/run.sh $(RECIPES)

include $(wildcard test/*/*.mk)

clean: clean-build
clean-build:
	$(SERVER) --remove
	rm -rf build

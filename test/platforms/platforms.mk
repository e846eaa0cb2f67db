# Other versions of PostgreSQL and other CPUs. Each target fetches what it needs into build/.
VERSION_TARGETS = test-pg16 test-pg17 test-pg18
.PHONY: test-versions $(VERSION_TARGETS) test-aarch64 test-nehalem

# When make runs as root, the user postgres must be able to reach this folder.
SERVERS ?= $(CURDIR)/build

test-versions:
	@test/setup.sh --tests
	@$(SUBMAKE) WERROR=-Werror tap
	@$(SUBMAKE) regress recipes
	@for target in $(VERSION_TARGETS); do $(SUBMAKE) $$target || exit; done

$(VERSION_TARGETS): test-pg%:
	@test/setup.sh --tests
	@test/platforms/fetch_postgres.sh $* '$(SERVERS)/pg$*' '$(shell $(PG_CONFIG) --sharedir)'
	@$(SUBMAKE) PG_CONFIG='$(SERVERS)/pg$*/bin/pg_config' WERROR=-Werror tap
	@$(SUBMAKE) PG_CONFIG='$(SERVERS)/pg$*/bin/pg_config' regress recipes
	@NEW_PG_CONFIG='$(SERVERS)/pg$*/bin/pg_config' $(SUBMAKE) recipes RECIPES=upgrade

ARM_ROOT = $(CURDIR)/build/arm64-root
ARM_LIBS = $(ARM_ROOT)/usr/lib/aarch64-linux-gnu
ARM_FLAGS = -isystem $(ARM_ROOT)/usr/include -L$(ARM_LIBS) \
	-isystem $(ARM_ROOT)/usr/include/aarch64-linux-gnu/openblas-pthread
ARM_QEMU = qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu \
	-E LD_LIBRARY_PATH=$(ARM_LIBS):$(ARM_LIBS)/openblas-pthread

test-aarch64:
	@test/setup.sh qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	@test/platforms/fetch_arm64.sh '$(ARM_ROOT)'
	@$(SUBMAKE) -Otarget unit WERROR=-Werror UNIT_DIR=build/aarch64 CC=aarch64-linux-gnu-gcc \
		UNIT_FLAGS='-O2 $(ARM_FLAGS)' EMULATOR='$(ARM_QEMU)'

# OPENBLAS_CORETYPE overrides OpenBLAS's own look at the CPU. These are its kernels without AVX.
FORCED_AVX = $(filter-out prescott core2 penryn dunnington nehalem atom opteron barcelona, \
	$(shell echo '$(OPENBLAS_CORETYPE)' | tr A-Z a-z))

test-nehalem:
ifneq ($(FORCED_AVX),)
	@echo 'test-nehalem ... SKIPPED: OPENBLAS_CORETYPE=$(OPENBLAS_CORETYPE) forces kernels that need AVX'
else
	@test/setup.sh qemu-user libcmocka-dev
	@$(SUBMAKE) -Otarget unit WERROR=-Werror UNIT_DIR=build/nehalem UNIT_FLAGS=-O2 \
		EMULATOR='qemu-x86_64 -cpu Nehalem'
endif

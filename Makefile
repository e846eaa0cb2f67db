EXTENSION = mtsmine
EXTVERSION = 0.2.0
RELEASED = 0.1.0
MODULE_big = mtsmine
PG_CONFIG ?= pg_config

# "make demo DATA=dir" names a data set, but to PGXS DATA is a list of files to install.
DATA_SET := $(DATA)
override DATA = sql/update/$(EXTENSION)--$(RELEASED).sql

# A file named *_kernels.c is compiled once for each SIMD level; see src/base/simd.h.
SIMD_LEVELS = baseline $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
SIMD_FLAGS_avx2 = -mavx2 -mfma -mbmi2 -mpopcnt
SIMD_FLAGS_avx512 = $(SIMD_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni
KERNEL_FLAGS = -O3 -fno-math-errno -fno-trapping-math

# These give the same bits at every level, so they may not fuse multiplications and additions.
UNFUSED_KERNELS = src/signal/signal_kernels.c \
	src/search/dtw_kernels.c src/search/moments_kernels.c src/search/search_kernels.c \
	src/series/axis_kernels.c src/series/curve_kernels.c

SOURCES = $(sort $(wildcard src/*/*.c src/*/*/*.c))
CORE_SOURCES = $(filter-out src/pg/%,$(SOURCES))

# $(call objects,directory,sources)
objects = $(patsubst %.c,$1/%.o,$(filter-out %_kernels.c,$2)) \
	$(foreach level,$(SIMD_LEVELS),$(patsubst %.c,$1/%.$(level).o,$(filter %_kernels.c,$2)))

WARNINGS = -Wall -Wextra -Wmissing-prototypes -Wstrict-prototypes -Wvla -Wno-unused-parameter \
	-Wno-missing-field-initializers -Wno-declaration-after-statement $(WERROR)
# Red Hat keeps cblas.h in a folder of its own.
BLAS_FLAGS = $(addprefix -isystem ,$(wildcard /usr/include/openblas))
COMMON_FLAGS = -std=gnu11 -Isrc $(BLAS_FLAGS) -pthread -ffp-contract=off $(WARNINGS)
CORE_LIBS = -lfftw3 -lm -ldl -pthread

# Each server has its own folder of objects, so that a change of PG_CONFIG cannot mix them.
SERVER_ID := $(firstword $(shell $(PG_CONFIG) --version --includedir-server 2>/dev/null | cksum))
OBJECT_DIR = build/obj-$(SERVER_ID)

INSTALL_SCRIPT_FILE = build/$(EXTENSION)--$(EXTVERSION).sql
UPDATE_SCRIPT_FILE = build/$(EXTENSION)--$(RELEASED)--$(EXTVERSION).sql

OBJS = $(call objects,$(OBJECT_DIR),$(SOURCES) build/outdated.c)
DATA_built = $(INSTALL_SCRIPT_FILE) $(UPDATE_SCRIPT_FILE)
PG_CFLAGS = $(COMMON_FLAGS) -fvisibility=hidden
PG_CPPFLAGS = '-DPGDLLEXPORT=__attribute__((visibility("default")))'
SHLIB_LINK = $(CORE_LIBS)

# JIT bitcode would inline kernels built for one SIMD level into code that runs on any.
override with_llvm = no

# "make demo" and "make test" install PostgreSQL themselves, so PGXS may not exist yet.
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifneq ($(PGXS),)
include $(PGXS)
else
all install:
	$(error PostgreSQL's server headers were not found: run test/setup.sh, or set PG_CONFIG)
endif

# $(call compile_rules,directory,compiler and flags)
define compile_rules
$1/%.o: %.c
	@mkdir -p $$(@D)
	$2 -MMD -MP -c $$< -o $$@
$(foreach level,$(SIMD_LEVELS),
$1/%.$(level).o: %.c
	@mkdir -p $$(@D)
	$2 $(KERNEL_FLAGS) -ffp-contract=$$(if $$(filter $(UNFUSED_KERNELS),$$<),off,fast) \
		$(SIMD_FLAGS_$(level)) -DSIMD_SUFFIX=$(level) -MMD -MP -c $$< -o $$@
)
endef

$(eval $(call compile_rules,$(OBJECT_DIR),$$(CC) $$(CFLAGS) $$(CPPFLAGS) -fPIC))

# PGXS links in the top folder, so the library is linked again when the server has changed.
$(MODULE_big).so: build/linked-for-$(SERVER_ID)
# FORCE is needed because .SECONDARY makes a missing file no reason to build.
build/linked-for-$(SERVER_ID): $(if $(wildcard build/linked-for-$(SERVER_ID)),,FORCE)
	@mkdir -p $(@D)
	@rm -f build/linked-for-*
	@touch $@

# $(call generate,output[,file to append]) leaves an unchanged target alone, to spare a rebuild.
# The draft is named after the shell's process, since servers that start together each run make.
draft = $@.$$$$
generate = mkdir -p $(@D) && awk -v output=$1 -v version=$(EXTVERSION) -f sql/update/generate.awk \
	$(DATA) $(sort $(wildcard sql/extension/*.sql)) > $(draft) && $(if $2,cat $2 >> $(draft) &&) \
	if cmp -s $(draft) $@; then rm $(draft); else mv $(draft) $@; fi

$(INSTALL_SCRIPT_FILE): FORCE
	@$(call generate,install)
$(UPDATE_SCRIPT_FILE): FORCE
	@$(call generate,update,sql/update/check.sql)
build/symbols.h: FORCE
	@$(call generate,symbols)
build/outdated.c: FORCE
	@$(call generate,outdated)

SERVER_OBJECTS = $(filter $(OBJECT_DIR)/src/pg/%,$(OBJS))
$(SERVER_OBJECTS): build/symbols.h
$(SERVER_OBJECTS): override CPPFLAGS += -include build/symbols.h

.PHONY: FORCE dist deb
DIST = $(EXTENSION)-$(EXTVERSION)

# The archive holds the last commit, without changes that are not committed.
dist:
	@mkdir -p build
	git archive --prefix=$(DIST)/ -o build/$(DIST).tar.gz HEAD

deb: dist
	rm -rf build/deb
	mkdir build/deb
	tar -xzf build/$(DIST).tar.gz -C build/deb
	cd build/deb/$(DIST) && unset MAKEFLAGS && pg_buildext updatecontrol && dpkg-buildpackage -b -uc

include test/test.mk
-include $(wildcard build/*/build/*.d build/*/src/*/*.d build/*/src/*/*/*.d build/*/test/*/*.d)

# Builds $(BUILD)/evacbench and libevac. Installs no package: scripts/install-packages does that.
VERSION := 0.1.0
ABI := 0

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wundef -Wvla -Wformat=2 -Wwrite-strings -Wno-format-truncation
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Icore \
	$(shell $(PKG_CONFIG) --cflags hwloc jansson 2>/dev/null)
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
CORE_LIBS := -lhwloc -lnuma -lm -pthread
BENCH_LIBS := -ljansson -lz $(CORE_LIBS)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
CORE_OBJECTS := $(call objects,$(call sources,core))
BENCH_OBJECTS := $(call objects,$(filter-out bench/main.c,$(call sources,bench)))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))

.PHONY: all tests clean print-source-flags FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/evacbench $(BUILD)/libevac.a $(BUILD)/libevac.so

tests: $(BUILD)/evacbench $(TEST_PROGRAMS)

# Rewrites a file only when its text changes, so that only then is anything rebuilt.
quote = '$(subst ','\'',$(1))'
remember = mkdir -p $(@D) && printf '%s\n' $(1) >$@.new && \
	{ cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }
c_string = "$(subst ",\",$(subst \,\\,$(strip $(1))))"

$(BUILD)/flags: FORCE
	@$(call remember,$(call quote,$(COMPILE) $(WARNINGS) $(LDFLAGS)))

COMMIT := $(if $(wildcard .git),$(shell git describe --always --dirty --abbrev=12 2>/dev/null))
HASH := \#
$(BUILD)/build_info.h: FORCE
	@$(call remember,$(call quote,$(HASH)define BUILD_VERSION "$(VERSION)") \
		$(call quote,$(HASH)define BUILD_COMMIT "$(COMMIT)") \
		$(call quote,$(HASH)define BUILD_FLAGS $(call c_string,$(CPPFLAGS) $(CFLAGS))))

$(BUILD)/bench/harness/build_record.o: $(BUILD)/build_info.h

$(BUILD)/core/%.o: core/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -fPIC -fvisibility=hidden -c $< -o $@

$(BUILD)/bench/%.o: bench/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -Ibench -I$(BUILD) -c $< -o $@

$(BUILD)/tests/%.o: tests/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
		-Wno-format-truncation -Ibench -Itests -c $< -o $@

$(BUILD)/libevac.a: $(CORE_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/libevac.so: $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libevac.so.$(ABI) $^ $(CORE_LIBS) -o $@
	ln -sf libevac.so $@.$(ABI)

$(BUILD)/evacbench: $(BUILD)/bench/main.o $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(BENCH_LIBS) -o $@

$(BUILD)/tests/test_%: $(BUILD)/tests/test_%.o $(TEST_SUPPORT) $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(BENCH_LIBS) -o $@

print-source-flags: $(BUILD)/build_info.h
	@echo $(SOURCE_FLAGS) -Ibench -Itests -I$(BUILD)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

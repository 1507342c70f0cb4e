# Builds $(BUILD)/evacbench and libevac. Installs no package: scripts/install-packages does that.
VERSION := 0.1.0
ABI := 0

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
# Folders with engines of your own (docs/extending.md). A cross build of them also needs EMULATOR.
EXTRA_ENGINES ?=
EMULATOR ?=

CORE_PACKAGES := hwloc numa
BENCH_PACKAGES := jansson expat libarchive zlib libzstd
# Asked only when linking, so that a target needs no library but those that it uses.
libs = $(or $(shell $(PKG_CONFIG) --libs $(1)),$(error $(PKG_CONFIG) did not find all of: $(1). \
	Run scripts/install-packages, or set PKG_CONFIG_PATH))
CORE_LIBS = $(call libs,$(CORE_PACKAGES)) -lm -pthread
BENCH_LIBS = $(call libs,$(BENCH_PACKAGES)) $(CORE_LIBS)
TEST_LIBS = $(call libs,cmocka)

# Messages are cut to their buffers on purpose. Older releases of clang lack that warning. Unlike GCC,
# clang also objects to a short initializer within a designated one, which the tables are full of.
QUIET := -Wno-format-truncation $(if $(findstring clang,$(shell $(CC) --version)), \
	-Wno-unknown-warning-option -Wno-missing-field-initializers)
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wundef -Wvla -Wformat=2 -Wwrite-strings $(QUIET)
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Icore $(strip $(foreach package, \
	$(CORE_PACKAGES) $(BENCH_PACKAGES) cmocka,$(shell $(PKG_CONFIG) --cflags $(package) 2>/dev/null)))
# Otherwise the link order decides which hot loops straddle a cache line, and that moves the merge by
# a fifth: a change anywhere in the program would look like a regression.
LAYOUT := -falign-functions=64 -falign-loops=32
COMPILE = $(CC) $(SOURCE_FLAGS) $(LAYOUT) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
# An extra engine's objects go under its absolute path, so that no two folders share one.
EXTRA_FOLDERS := $(sort $(foreach folder,$(EXTRA_ENGINES),$(abspath $(or $(wildcard $(folder)),$(folder)))))
EXTRA_OBJECTS := $(call objects,$(addprefix extra,$(sort $(wildcard $(EXTRA_FOLDERS:=/*.c)))))
CORE_OBJECTS := $(call objects,$(call sources,core)) $(EXTRA_OBJECTS)
AGENT_SOURCES := $(call sources,bench/jvm/agent)
BENCH_OBJECTS := $(call objects,$(filter-out bench/cli/main.c $(AGENT_SOURCES),$(call sources,bench)))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
CORE_TEST_SUPPORT := $(filter-out %/made_up_snapshot.o,$(TEST_SUPPORT))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))

.PHONY: all tests install uninstall dist clean print-source-flags FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/evacbench $(BUILD)/libevac.a $(BUILD)/libevac.so

tests: $(BUILD)/evacbench $(BUILD)/stress $(BUILD)/make-up-snapshot $(TEST_PROGRAMS)

# Rewrites a file only when its text changes, so that only then is anything rebuilt.
quote = '$(subst ','\'',$(1))'
remember = mkdir -p $(@D) && printf '%s\n' $(1) >$@.new && \
	{ cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }
c_string = "$(subst ",\",$(subst \,\\,$(strip $(1))))"

# One NAME=VALUE a line. Every object depends on it.
$(BUILD)/flags: FORCE
	@$(call remember,$(foreach name,CC CPPFLAGS CFLAGS LDFLAGS COMPILE WARNINGS, \
		$(call quote,$(name)=$($(name)))))

# In a tarball, git has filled in packaging/commit.
COMMIT := $(if $(wildcard .git),$(shell git describe --always --dirty --abbrev=12 --exclude='*' \
	2>/dev/null),$(shell grep -oE '^[0-9a-f]{12}' packaging/commit))
HASH := \#
$(BUILD)/build_info.h: FORCE
	@$(call remember,$(call quote,$(HASH)define BUILD_VERSION "$(VERSION)") \
		$(call quote,$(HASH)define BUILD_COMMIT "$(COMMIT)") \
		$(call quote,$(HASH)define BUILD_FLAGS $(call c_string,$(LAYOUT) $(CPPFLAGS) $(CFLAGS))))

$(BUILD)/bench/host/build.o: $(BUILD)/build_info.h

$(BUILD)/extra_engines.h: FORCE
	@header=$$(scripts/list-engines $(foreach folder,$(EXTRA_FOLDERS),$(call quote,$(folder)))) && \
		$(call remember,"$$header")
$(BUILD)/core/engine/engine.o $(EXTRA_OBJECTS): $(BUILD)/extra_engines.h

# The Java sources and capture's agent are built in, each as the initializer of a C string.
as_initializer = { od -An -v -to1 $< | sed "s/ \([0-7]*\)/'\\\\\1',/g" && echo 0; } >$@
JAVA_TEXTS := $(patsubst bench/jvm/%,$(BUILD)/%.inc,$(wildcard bench/jvm/*.java))
$(BUILD)/%.java.inc: bench/jvm/%.java
	@mkdir -p $(@D)
	$(as_initializer)
$(BUILD)/bench/jvm/java.o: $(JAVA_TEXTS)

# The agent runs in a JVM, which has no sanitizer's runtime: it takes neither CFLAGS nor LDFLAGS.
AGENT_OBJECTS := $(call objects,$(AGENT_SOURCES))
$(AGENT_OBJECTS): $(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(filter -Werror,$(CFLAGS)) -O2 -Ibench -pthread -MMD -MP \
		-fPIC -fvisibility=hidden -c $< -o $@
$(BUILD)/agent.so: $(AGENT_OBJECTS)
	$(CC) -shared -s -Wl,-z,defs,-z,nodelete $^ -ldl -pthread -o $@
$(BUILD)/agent.so.inc: $(BUILD)/agent.so
	$(as_initializer)
$(BUILD)/bench/jvm/agent_link.o: $(BUILD)/agent.so.inc

# Packing a task's two words into a vector costs more than it saves, and delays the load that follows.
$(BUILD)/core/engine/tuned/%.o: private LAYOUT += -fno-tree-slp-vectorize

$(BUILD)/core/%.o: core/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -I$(BUILD) -fPIC -fvisibility=hidden -c $< -o $@

$(BUILD)/extra/%.o: /%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -fPIC -fvisibility=hidden -c $< -o $@

$(BUILD)/scripts/%.o: scripts/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -c $< -o $@

$(BUILD)/bench/%.o: bench/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -Ibench -I$(BUILD) -c $< -o $@

$(BUILD)/tests/%.o: tests/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
		$(QUIET) -Ibench -Itests -c $< -o $@

# Nothing is linked with an extra engine until its row has passed this check.
$(BUILD)/check-engines: $(BUILD)/scripts/check-engines.o $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CORE_LIBS) -o $@
	$(EMULATOR) $@
$(addprefix $(BUILD)/,evacbench libevac.a libevac.so stress) $(TEST_PROGRAMS): \
	| $(if $(EXTRA_FOLDERS),$(BUILD)/check-engines)

$(BUILD)/libevac.a: $(CORE_OBJECTS)
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/libevac.so: $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libevac.so.$(ABI) $^ $(CORE_LIBS) -o $@
	ln -sf libevac.so $@.$(ABI)

# The program looks for the corpus beside itself, and then beside its folder, as when installed.
CORPUS := share/evacbench/corpus
$(BUILD)/$(CORPUS): FORCE
	@mkdir -p $(@D)
	@[ $@ -ef corpus ] || { rm -rf $@ && ln -s $(call quote,$(CURDIR)/corpus) $@; }
$(BUILD)/evacbench $(TEST_PROGRAMS): | $(BUILD)/$(CORPUS)

$(BUILD)/evacbench: $(BUILD)/bench/cli/main.o $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(BENCH_LIBS) -o $@

$(TEST_PROGRAMS): %: %.o $(TEST_SUPPORT) $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) $(BENCH_LIBS) -o $@

# A test of core/ alone, without building bench/.
$(BUILD)/core-test_%: $(BUILD)/tests/core/test_%.o $(CORE_TEST_SUPPORT) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) $(CORE_LIBS) -o $@

$(BUILD)/stress: $(BUILD)/tests/stress/stress.o $(CORE_TEST_SUPPORT) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) $(CORE_LIBS) -o $@

$(BUILD)/make-up-snapshot: $(BUILD)/tests/tools/make_up_snapshot.o $(TEST_SUPPORT) $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) $(BENCH_LIBS) -o $@

$(BUILD)/describe-snapshots: $(BUILD)/tests/tools/describe_snapshots.o $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(BENCH_LIBS) -o $@

$(BUILD)/list-figures: $(BUILD)/tests/tools/list_figures.o $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(BENCH_LIBS) -o $@

$(BUILD)/fuzz-readers: $(BUILD)/tests/fuzz/readers.o $(BENCH_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $^ $(BENCH_LIBS) -o $@

fill_in = sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
	-e 's|@PACKAGES@|$(CORE_PACKAGES)|'
TO := $(DESTDIR)$(PREFIX)
LIB_TO := $(DESTDIR)$(LIBDIR)
SNAPSHOTS := $(wildcard corpus/*.snapshot)

install: all
	install -D -m 755 $(BUILD)/evacbench '$(TO)/bin/evacbench'
	rm -rf '$(TO)/$(CORPUS)'
	install -d '$(TO)/$(CORPUS)'
	$(if $(SNAPSHOTS),install -m 644 $(SNAPSHOTS) '$(TO)/$(CORPUS)')
	install -D -m 644 include/evac/evac.h '$(TO)/include/evac/evac.h'
	install -D -m 644 $(BUILD)/libevac.a '$(LIB_TO)/libevac.a'
	install -m 755 $(BUILD)/libevac.so '$(LIB_TO)/libevac.so.$(ABI)'
	ln -sf libevac.so.$(ABI) '$(LIB_TO)/libevac.so'
	$(fill_in) packaging/evac.pc.in | install -D -m 644 /dev/stdin '$(LIB_TO)/pkgconfig/evac.pc'
	$(fill_in) packaging/evacbench.1 | install -D -m 644 /dev/stdin '$(TO)/share/man/man1/evacbench.1'
	install -D -m 644 packaging/evacbench.bash '$(TO)/share/bash-completion/completions/evacbench'
	install -D -m 644 -t '$(TO)/share/doc/evacbench' README.md LICENSE CITATION.cff examples/embed.c
	install -D -m 644 -t '$(TO)/share/doc/evacbench/docs' docs/*.*
	install -m 755 scripts/slurm-study '$(TO)/share/doc/evacbench'

uninstall:
	rm -f '$(TO)/bin/evacbench' '$(LIB_TO)'/libevac.a '$(LIB_TO)'/libevac.so \
		'$(LIB_TO)/libevac.so.$(ABI)' '$(LIB_TO)/pkgconfig/evac.pc' \
		'$(TO)/share/man/man1/evacbench.1' '$(TO)/share/bash-completion/completions/evacbench'
	rm -rf '$(TO)/include/evac' '$(TO)/share/evacbench' '$(TO)/share/doc/evacbench'

# The last commit, not the working tree.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=evacbench-$(VERSION)/ -o $(BUILD)/evacbench-$(VERSION).tar.gz HEAD

print-source-flags: $(BUILD)/build_info.h $(BUILD)/extra_engines.h $(JAVA_TEXTS) $(BUILD)/agent.so.inc
	@echo $(SOURCE_FLAGS) -Ibench -Itests -I$(BUILD)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -type f -name '*.d' 2>/dev/null)

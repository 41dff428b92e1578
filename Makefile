# make            build/throng
# make demo       solve an economy through the daemon
# make test       every test; TESTS="unit/schema api/jobs" picks some
# make sanitize   the C tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make fuzz       each program of tests/fuzz for FUZZ_SECONDS; FUZZERS=program picks some
# make one-lane   the models' tests on the GPU's code path
# make drivers    the self-test on other OpenCL drivers; DRIVERS="pocl intel" picks some
# make races      the scheduler's tests under ThreadSanitizer
# make soak       the long tests: random kills, crowds and leaks
# make wheel, make deb, make dist: packages, under build
# make lint, make format, make docs, make bench, make install PREFIX=...

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-builtin-rules --no-print-directory

# Expanded only when used, since `make demo` may have to install them first.
LIBRARIES = glib-2.0 jansson sqlite3 libmicrohttpd nettle OpenCL expat xlsxwriter libzip libxxhash lapacke libcurl
TEST_LIBRARIES = cmocka
INCLUDES := -I. -I$(BUILD) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0 2>/dev/null))
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lcsv -lm -pthread

# Contraction is off so that the host's arithmetic is the same on every processor.
LANGUAGE = -std=c11 -D_GNU_SOURCE -ffp-contract=off $(INCLUDES)
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
           $(if $(WERROR),-Werror)
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

files = $(sort $(shell find -L $(1) -type f -name '$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

MAIN = server/cli/main.c
SOURCES := $(filter-out $(MAIN),$(call files,base kernels jobs server,*.c))
EMBEDDED := $(sort $(call files,kernels jobs,*.cl) $(call files,jobs,*.rb) $(call files,jobs,*.json) \
                   $(filter-out kernels/runtime/%,$(call files,kernels,*.h)) \
                   $(call files,schema examples clients/web,*))
SOAK_SOURCES := $(call files,tests/soak,test_*.c)
TEST_SOURCES := $(filter-out $(SOAK_SOURCES),$(call files,tests,test_*.c))
CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js
BENCH_SOURCES := $(call files,tests/bench,*.c)
SUPPORT_SOURCES := $(filter-out $(TEST_SOURCES) $(SOAK_SOURCES) $(BENCH_SOURCES) tests/fuzz/% tests/trap/%, \
                                $(call files,tests,*.c))
SCRIPT_TESTS := $(call files,tests,test_*.py)
ALL_TESTS = $(subst /test_,/,$(SCRIPT_TESTS:tests/%.py=%) $(TEST_SOURCES:tests/%.c=%))
# The longest goes first, so that it does not end the run alone.
TESTS ?= program/random $(filter-out program/random,$(ALL_TESTS))
FUZZERS ?= $(basename $(notdir $(call files,tests/fuzz,*.c)))
FUZZ_SECONDS ?= 60
TEST_PROGRAMS = $(foreach test,$(TESTS),$(BUILD)/tests/$(dir $(test))test_$(notdir $(test)))

.PHONY: all demo test run-tests sanitize one-lane drivers races soak fuzz run-fuzzers lint format docs bench wheel deb dist install clean always
.SECONDARY:

all: $(BUILD)/throng

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "  cc $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

# Joe and Kuo's Sobol numbers, which Boost ships as two arrays inside a C++ header.
SOBOL_HEADER ?= /usr/include/boost/random/detail/sobol_table.hpp
SOBOL_TABLES = $(BUILD)/sobol_a.inc $(BUILD)/sobol_minit.inc

$(SOBOL_TABLES): $(BUILD)/%.inc: $(SOBOL_HEADER) Makefile
	@mkdir -p $(@D)
	@sed -n '/ $*\[.*{$$/,/};/{s/};//;/^[ 0-9,]*$$/p}' $< > $@

$(call objects,jobs/basket/device/sobol.c): $(SOBOL_TABLES)

# Rewritten only when the list changes, so that a file added or removed is noticed.
$(BUILD)/embedded.c: always
	@mkdir -p $(@D)
	@tools/embed $(sort $(EMBEDDED) clients/web/vendor/chart.js=$(CHART_JS)) > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/embedded.o: $(BUILD)/embedded.c $(EMBEDDED) $(CHART_JS)
	@$(CC) $(LANGUAGE) -c $< -o $@

$(BUILD)/libthrong.a: $(call objects,$(SOURCES)) $(BUILD)/embedded.o
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/throng: $(call objects,$(MAIN)) $(BUILD)/libthrong.a
	@echo "  link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(BUILD)/libsupport.a: $(call objects,$(SUPPORT_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

LINK_TEST = mkdir -p $(@D) && \
            $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) $(shell pkg-config --libs $(TEST_LIBRARIES)) -o $@

$(BUILD)/tests/%: $(BUILD)/objects/tests/%.o $(BUILD)/libsupport.a $(BUILD)/libthrong.a
	@$(LINK_TEST)

# The fault tests preload this into the daemon and its workers.
$(BUILD)/trap.so: tests/trap/trap.c tests/trap/trap.h
	@$(CC) $(LANGUAGE) $(WARNINGS) -O2 -shared -fPIC $< -o $@

# The linters, and what the tests of the dashboard and the Python client need.
VENV = build/python

$(VENV)/installed: tools/requirements.txt
	@python3 -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

$(SCRIPT_TESTS:%.py=$(BUILD)/%): $(BUILD)/%: %.py $(VENV)/installed
	@mkdir -p $(@D)
	@printf '#!/bin/sh\nexec %s -m pytest %s "$$@"\n' $(VENV)/bin/python $< > $@
	@chmod +x $@

$(BUILD)/bench: $(call objects,$(BENCH_SOURCES)) $(BUILD)/libsupport.a $(BUILD)/libthrong.a
	@$(LINK_TEST)

$(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/%.o $(BUILD)/libthrong.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LDLIBS) -o $@

demo:
	@deploy/install-packages build
	@$(MAKE) -j$$(nproc) all
	@tools/demo $(BUILD)/throng

test:
	@deploy/install-packages build test
	@$(MAKE) -j$$(nproc) run-tests

run-tests: $(BUILD)/throng $(BUILD)/trap.so $(TEST_PROGRAMS)
	@THRONG_BINARY=$(BUILD)/throng tests/run $(TEST_PROGRAMS)

sanitize:
	@$(MAKE) test BUILD=$(BUILD)/sanitize SCRIPT_TESTS= CFLAGS="-O1 -g $(SANITIZERS)"

fuzz:
	@deploy/install-packages build fuzz
	@$(MAKE) run-fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS="-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link"

# The seeds are the examples and any folder tests/fuzz/NAME; NAME.dict, if there is one, lists tokens.
# The corpus and any failing input are kept beside the fuzzer.
run-fuzzers: $(FUZZERS:%=$(BUILD)/fuzzers/%)
	@$(foreach name,$(FUZZERS),mkdir -p $(BUILD)/fuzzers/$(name).corpus && \
	    $(BUILD)/fuzzers/$(name) -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=60 \
	        -artifact_prefix=$(BUILD)/fuzzers/$(name). $(addprefix -dict=,$(wildcard tests/fuzz/$(name).dict)) \
	        $(BUILD)/fuzzers/$(name).corpus examples $(wildcard tests/fuzz/$(name)/) &&) true

one-lane:
	@THRONG_LANES=1 $(MAKE) test \
	    TESTS="models/economy models/economy_policy models/basket models/annuity models/traffic program/sections"

drivers: $(BUILD)/throng
	@deploy/install-packages build test
	@tools/drivers $< $(DRIVERS)

races:
	@TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1" G_SLICE=always-malloc \
	    $(MAKE) test BUILD=$(BUILD)/races CFLAGS="-O1 -g -fsanitize=thread" \
	    TESTS="api/jobs api/sweeps api/fair_share api/retention faults/races faults/shards"

soak:
	@$(MAKE) test TESTS="$(subst /test_,/,$(SOAK_SOURCES:tests/%.c=%))"

bench:
	@deploy/install-packages build test
	@$(MAKE) -j$$(nproc) all $(BUILD)/bench
	@THRONG_BINARY=$(BUILD)/throng $(BUILD)/bench $(BUILD)/bench.json $(ROWS)

# ONLY="jobs/economy kernels/economy" picks folders.
lint: $(SOBOL_TABLES) $(VENV)/installed
	@tools/lint $(LANGUAGE)

format:
	@clang-format -i $(foreach kind,*.c *.h *.cl,$(call files,base kernels jobs server tests,$(kind)))

docs:
	@tools/reference
	@tools/python-types

wheel:
	@deploy/install-packages build wheel
	@$(MAKE) -j$$(nproc) all
	@python3 -m venv $(BUILD)/wheel
	@rm -f $(BUILD)/throng-*.whl
	@BUILD=$(BUILD) $(BUILD)/wheel/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(BUILD) .
	@ls $(BUILD)/throng-*.whl

deb:
	@deploy/install-packages build deb
	@$(MAKE) -j$$(nproc) all
	@deploy/deb/build $(BUILD)/throng $(BUILD)

dist: $(BUILD)/throng
	@deploy/install-packages dist
	@deploy/bundle $< $(BUILD)

install: $(BUILD)/throng
	install -D -m 755 $< $(DESTDIR)$(PREFIX)/bin/throng

clean:
	rm -rf $(BUILD)

-include $(call files,$(BUILD)/objects,*.d)

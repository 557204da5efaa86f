AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src \
	-DSOURCE_DIR='"$(abs_srcdir)"' $(LIBRARIES_CFLAGS) $(YAML_CFLAGS) $(CURL_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(SANITIZER_FLAGS)
AM_LDFLAGS = $(SANITIZER_FLAGS)
LDADD = libghc-perf.a $(LIBRARIES_LIBS) $(YAML_LIBS)

# Source files are found by their place, so a new one needs no line here.
# $(call find_files,PATTERN...) lists the matching files, relative to the top of the sources.
find_files = $(sort $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(1)))))

all_sources = $(call find_files,src/*/*.c src/*/*/*.c src/*/*/*/*.c)
spawner_sources = $(call find_files,src/run/spawner/*.c)
architecture_sources = $(call find_files,src/linux/arch/*.c)
own_architecture_source = $(call find_files,src/linux/arch/$(host_cpu).c)
sources_built_apart = src/cli/main.c $(spawner_sources) $(architecture_sources)
library_sources = $(filter-out $(sources_built_apart),$(all_sources)) $(own_architecture_source)
library_objects = $(library_sources:.c=.o)
unit_test_objects = $(patsubst %.c,%.o,$(call find_files,tests/unit/*.c))
objects = $(library_objects) $(unit_test_objects)

$(objects): %.o: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(COMPILE) -MMD -MP -c -o $@ $<

-include $(objects:.o=.d)

noinst_LIBRARIES = libghc-perf.a
libghc_perf_a_SOURCES =
libghc_perf_a_LIBADD = $(library_objects)
libghc_perf_a_DEPENDENCIES = $(library_objects)

bin_PROGRAMS = ghc-perf
ghc_perf_SOURCES = src/cli/main.c

# The spawner has no C library, so none of the flags above suit it. It is embedded in ghc-perf.
# Its own flags come last, to undo the _FORTIFY_SOURCE that distributions put in CPPFLAGS.
spawner_headers = $(call find_files,src/run/spawner/*.h include/ghc-perf/ghc/rts/injection.h \
	include/ghc-perf/run/spawner_protocol.h include/ghc-perf/linux/counter_reading.h)
spawner_flags = -std=gnu11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -Os -ffreestanding \
	-fno-stack-protector -fno-pie -fno-asynchronous-unwind-tables -static -nostdlib -s

ghc-perf-spawn: $(spawner_sources) $(call find_files,src/ghc/rts/injection.c) $(spawner_headers)
	$(AM_V_CCLD)$(CC) $(CPPFLAGS) $(spawner_flags) $(WARNING_CFLAGS) \
		-I$(srcdir)/include -I$(srcdir)/src -o $@ $(filter %.c,$^)

# These two objects embed other files, which the compiler does not list as their dependencies.
src/run/spawner.o: ghc-perf-spawn
src/render/page.o: $(call find_files,src/render/assets/*)

if HAVE_CMOCKA
check_PROGRAMS = unit-tests
unit_tests_SOURCES =
unit_tests_LDADD = $(unit_test_objects) $(LDADD) -lcmocka
unit_tests_DEPENDENCIES = $(unit_test_objects) libghc-perf.a
endif

# contrib/fuzz.sh builds the fuzzer, which needs clang.
EXTRA_PROGRAMS = fuzzer
fuzzer_SOURCES = tests/fuzz/fuzz.c tests/fuzz/memory.c
fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

# ghc-perf prints its man page and completions itself, from the tables behind --help. A cross build
# cannot run it, and leaves them out.
manuals = ghc-perf.1 completions/ghc-perf completions/_ghc-perf completions/ghc-perf.fish
bashdir = $(datadir)/bash-completion/completions
zshdir = $(datadir)/zsh/site-functions
fishdir = $(datadir)/fish/vendor_completions.d
if RUNS_HERE
man1_MANS = ghc-perf.1
bash_DATA = completions/ghc-perf
zsh_DATA = completions/_ghc-perf
fish_DATA = completions/ghc-perf.fish
endif

ghc-perf.1: form = man
completions/ghc-perf: form = bash
completions/_ghc-perf: form = zsh
completions/ghc-perf.fish: form = fish
$(manuals): ghc-perf$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completions && ./ghc-perf manual $(form) >$@.new && mv $@.new $@

install-data-local:
	$(MKDIR_P) $(DESTDIR)$(docdir)/docs
	$(INSTALL_DATA) $(srcdir)/docs/* $(DESTDIR)$(docdir)/docs

uninstall-local:
	rm -rf $(DESTDIR)$(docdir)/docs

run_pytest = GHC_PERF_BUILD=$(abs_builddir) PYTHONDONTWRITEBYTECODE=1 \
	$(PYTHON) -m pytest -p no:cacheprovider $(PYTEST_FLAGS)

# PYTEST_FLAGS can choose among the tests: make check PYTEST_FLAGS='-k rts'
# So can test_paths, which starts from tests/ and spares pytest the loading of the other files.
test_paths = unit cli
check-local: ghc-perf $(check_PROGRAMS)
	$(run_pytest) $(addprefix $(srcdir)/tests/,$(test_paths))

# Runs the counter tests on AArch64, under QEMU with its emulated PMU.
.PHONY: check-pmu
check-pmu: ghc-perf
	$(run_pytest) $(srcdir)/tests/pmu

# distcheck deletes what it installed, so contrib/check-install.sh asks for a copy to try.
installcheck-local:
	$(DESTDIR)$(bindir)/ghc-perf --version
	test -z '$(COPY_INSTALLED_TO)' || cp -R '$(DESTDIR)$(prefix)' '$(COPY_INSTALLED_TO)'

# Objects are found by their endings, so that those of renamed sources go too.
clean-local:
	rm -rf completions test-programs pmu
	for folder in src tests/unit; do \
		test ! -d $$folder || find $$folder -name '*.[od]' -type f -delete; \
	done

CLEANFILES = ghc-perf-spawn ghc-perf.1 $(EXTRA_PROGRAMS)

# The tarball holds these folders whole, except for what builds, tests and editors leave in them.
distributed_folders = .ci contrib docs include src tests
leftovers = -name '*.[od]' -o -name '*~' -o -name '*.perf.json' -o -name .deps -o -name .dirstamp \
	-o -name __pycache__ -o -name '.*_cache' -o -name '*.hi' -o -name dist-newstyle \
	-o -path contrib/examples/build
distributed_files = $(shell cd $(srcdir) && \
	find $(distributed_folders) '(' $(leftovers) ')' -prune -o -type f -print)

dist_doc_DATA = README.md LICENSE
EXTRA_DIST = $(distributed_files) .clang-format .clang-tidy .flake8

AM_CPPFLAGS = -include config.h -I$(srcdir)/include -DSOURCE_DIR='"$(abs_srcdir)"'
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(SANITIZER_FLAGS)
AM_LDFLAGS = $(SANITIZER_FLAGS)

bin_PROGRAMS = ghc-perf
noinst_LIBRARIES = libghc-perf.a

ghc_perf_LDADD = libghc-perf.a
ghc_perf_SOURCES = \
	src/cli/ab.c \
	src/cli/arguments.c \
	src/cli/compare.c \
	src/cli/comparing.c \
	src/cli/completions.c \
	src/cli/console.c \
	src/cli/contest.c \
	src/cli/convert.c \
	src/cli/dashboard.c \
	src/cli/doctor.c \
	src/cli/events.c \
	src/cli/explain.c \
	src/cli/help.c \
	src/cli/history.c \
	src/cli/history_add.c \
	src/cli/history_bisect.c \
	src/cli/history_check.c \
	src/cli/history_measure.c \
	src/cli/history_show.c \
	src/cli/history_sync.c \
	src/cli/history_watch.c \
	src/cli/main.c \
	src/cli/man_page.c \
	src/cli/manual.c \
	src/cli/measuring.c \
	src/cli/profile.c \
	src/cli/publish_codespeed.c \
	src/cli/publish_lnt.c \
	src/cli/publishing.c \
	src/cli/reporting.c \
	src/cli/run.c \
	src/cli/saving.c \
	src/cli/show.c \
	src/cli/suite.c

libghc_perf_a_SOURCES = \
	src/analysis/compare.c \
	src/analysis/compare_context.c \
	src/analysis/compare_means.c \
	src/analysis/compare_plan.c \
	src/analysis/derived.c \
	src/analysis/doubts.c \
	src/analysis/evidence.c \
	src/analysis/explain.c \
	src/analysis/findings.c \
	src/analysis/findings_build.c \
	src/analysis/findings_gc.c \
	src/analysis/findings_work.c \
	src/analysis/gate.c \
	src/analysis/gate_evidence.c \
	src/analysis/judge.c \
	src/analysis/pool.c \
	src/analysis/profiles.c \
	src/analysis/side.c \
	src/analysis/summary.c \
	src/base/atomic_file.c \
	src/base/clock.c \
	src/base/elf_file.c \
	src/base/error.c \
	src/base/file.c \
	src/base/folder.c \
	src/base/interner.c \
	src/base/json.c \
	src/base/lazy.c \
	src/base/memory.c \
	src/base/number.c \
	src/base/option.c \
	src/base/random.c \
	src/base/scratch.c \
	src/base/signals.c \
	src/base/span.c \
	src/base/strbuf.c \
	src/base/strvec.c \
	src/base/subprocess.c \
	src/base/text.c \
	src/base/words.c \
	src/formats/codespeed.c \
	src/formats/export.c \
	src/formats/folded.c \
	src/formats/format.c \
	src/formats/hyperfine.c \
	src/formats/legacy.c \
	src/formats/lnt.c \
	src/formats/lnt_read.c \
	src/formats/load.c \
	src/formats/perf_stat.c \
	src/formats/pprof.c \
	src/formats/rts_text.c \
	src/formats/save.c \
	src/formats/speedscope.c \
	src/ghc/activity.c \
	src/ghc/binary.c \
	src/ghc/report.c \
	src/ghc/report_filter.c \
	src/ghc/report_human.c \
	src/ghc/report_machine.c \
	src/ghc/report_owner.c \
	src/ghc/report_tokens.c \
	src/ghc/route.c \
	src/ghc/stg_layout.c \
	src/ghc/stg_memory.c \
	src/ghc/stg_stack.c \
	src/ghc/stg_thread.c \
	src/ghc/target.c \
	src/ghc/wrapper.c \
	src/ghc/zcode.c \
	src/history/baseline.c \
	src/history/baseline_batches.c \
	src/history/baseline_set.c \
	src/history/bisect.c \
	src/history/blocks.c \
	src/history/branch.c \
	src/history/branch_walk.c \
	src/history/campaign.c \
	src/history/check.c \
	src/history/commits.c \
	src/history/dirt.c \
	src/history/drift.c \
	src/history/git.c \
	src/history/lines.c \
	src/history/note_merge.c \
	src/history/note_versions.c \
	src/history/notes.c \
	src/history/origin.c \
	src/history/own_suite.c \
	src/history/records.c \
	src/history/ref_merge.c \
	src/history/series.c \
	src/history/source.c \
	src/history/stale.c \
	src/history/store.c \
	src/history/sync.c \
	src/history/timeline.c \
	src/history/timeline_edges.c \
	src/history/worktree.c \
	src/measure/checkup.c \
	src/measure/checkup_access.c \
	src/measure/checkup_noise.c \
	src/measure/collect_cachegrind.c \
	src/measure/collect_counters.c \
	src/measure/collect_process.c \
	src/measure/collect_rts.c \
	src/measure/collect_user.c \
	src/measure/collector.c \
	src/measure/counter_groups.c \
	src/measure/counter_plan.c \
	src/measure/counter_set.c \
	src/measure/cpu_list.c \
	src/measure/describe.c \
	src/measure/event.c \
	src/measure/event_generic.c \
	src/measure/event_pfm.c \
	src/measure/event_sysfs.c \
	src/measure/input.c \
	src/measure/output.c \
	src/measure/pass.c \
	src/measure/perf_open.c \
	src/measure/plan.c \
	src/measure/pmu.c \
	src/measure/ptrace_access.c \
	src/measure/runner.c \
	src/measure/spawner.c \
	src/profile/attach.c \
	src/profile/call_repair.c \
	src/profile/call_rest.c \
	src/profile/call_tree.c \
	src/profile/call_watch.c \
	src/profile/capture.c \
	src/profile/collect_samples.c \
	src/profile/local_code.c \
	src/profile/naming.c \
	src/profile/object.c \
	src/profile/perf_sampler.c \
	src/profile/perf_sampler_open.c \
	src/profile/process.c \
	src/profile/profile.c \
	src/profile/recorder.c \
	src/profile/records.c \
	src/profile/ring.c \
	src/profile/rows.c \
	src/profile/sampler.c \
	src/profile/stack_sample.c \
	src/profile/symbols.c \
	src/profile/system_call.c \
	src/profile/task_stat.c \
	src/profile/trace_sampler.c \
	src/profile/traced_threads.c \
	src/profile/tracee.c \
	src/profile/tracer.c \
	src/profile/unwind.c \
	src/profile/unwind_table.c \
	src/publish/codespeed.c \
	src/publish/http.c \
	src/publish/lnt.c \
	src/render/check.c \
	src/render/checkup.c \
	src/render/comparison.c \
	src/render/comparison_data.c \
	src/render/dashboard.c \
	src/render/events.c \
	src/render/explanation.c \
	src/render/page.c \
	src/render/profile.c \
	src/render/profile_json.c \
	src/render/style.c \
	src/render/summary.c \
	src/render/summary_json.c \
	src/render/table.c \
	src/render/timeline.c \
	src/results/batch.c \
	src/results/cells.c \
	src/results/context.c \
	src/results/csv.c \
	src/results/declared.c \
	src/results/definition.c \
	src/results/encoding.c \
	src/results/json.c \
	src/results/label.c \
	src/results/lookalike.c \
	src/results/metric.c \
	src/results/results.c \
	src/results/spreadsheet.c \
	src/results/table_rows.c \
	src/results/tsv.c \
	src/results/units.c \
	src/stats/change_points.c \
	src/stats/describe.c \
	src/stats/difference.c \
	src/stats/distribution.c \
	src/suite/benchmark.c \
	src/suite/document.c \
	src/suite/placeholders.c \
	src/suite/resume.c \
	src/suite/suite.c \
	src/suite/trial.c

noinst_HEADERS = \
	include/ghc-perf/analysis/compare.h \
	include/ghc-perf/analysis/explain.h \
	include/ghc-perf/analysis/finding.h \
	include/ghc-perf/analysis/gate.h \
	include/ghc-perf/analysis/judge.h \
	include/ghc-perf/analysis/pool.h \
	include/ghc-perf/analysis/profiles.h \
	include/ghc-perf/analysis/side.h \
	include/ghc-perf/analysis/summary.h \
	include/ghc-perf/base/atomic_file.h \
	include/ghc-perf/base/clock.h \
	include/ghc-perf/base/compiler.h \
	include/ghc-perf/base/cursor.h \
	include/ghc-perf/base/elf_file.h \
	include/ghc-perf/base/embed.h \
	include/ghc-perf/base/error.h \
	include/ghc-perf/base/file.h \
	include/ghc-perf/base/folder.h \
	include/ghc-perf/base/interner.h \
	include/ghc-perf/base/json.h \
	include/ghc-perf/base/lazy.h \
	include/ghc-perf/base/memory.h \
	include/ghc-perf/base/number.h \
	include/ghc-perf/base/option.h \
	include/ghc-perf/base/random.h \
	include/ghc-perf/base/repeats.h \
	include/ghc-perf/base/scratch.h \
	include/ghc-perf/base/signals.h \
	include/ghc-perf/base/span.h \
	include/ghc-perf/base/strbuf.h \
	include/ghc-perf/base/strvec.h \
	include/ghc-perf/base/subprocess.h \
	include/ghc-perf/base/text.h \
	include/ghc-perf/base/words.h \
	include/ghc-perf/cli/arguments.h \
	include/ghc-perf/cli/command.h \
	include/ghc-perf/cli/comparing.h \
	include/ghc-perf/cli/console.h \
	include/ghc-perf/cli/contest.h \
	include/ghc-perf/cli/help.h \
	include/ghc-perf/cli/history.h \
	include/ghc-perf/cli/manual.h \
	include/ghc-perf/cli/measuring.h \
	include/ghc-perf/cli/publishing.h \
	include/ghc-perf/cli/reporting.h \
	include/ghc-perf/cli/saving.h \
	include/ghc-perf/formats/export.h \
	include/ghc-perf/formats/format.h \
	include/ghc-perf/formats/lnt_names.h \
	include/ghc-perf/formats/load.h \
	include/ghc-perf/formats/save.h \
	include/ghc-perf/ghc/activity.h \
	include/ghc-perf/ghc/binary.h \
	include/ghc-perf/ghc/report.h \
	include/ghc-perf/ghc/report_filter.h \
	include/ghc-perf/ghc/report_owner.h \
	include/ghc-perf/ghc/report_tokens.h \
	include/ghc-perf/ghc/route.h \
	include/ghc-perf/ghc/stg_layout.h \
	include/ghc-perf/ghc/stg_memory.h \
	include/ghc-perf/ghc/stg_stack.h \
	include/ghc-perf/ghc/stg_thread.h \
	include/ghc-perf/ghc/target.h \
	include/ghc-perf/ghc/wrapper.h \
	include/ghc-perf/ghc/zcode.h \
	include/ghc-perf/history/baseline.h \
	include/ghc-perf/history/baseline_set.h \
	include/ghc-perf/history/bisect.h \
	include/ghc-perf/history/blocks.h \
	include/ghc-perf/history/branch.h \
	include/ghc-perf/history/branch_walk.h \
	include/ghc-perf/history/campaign.h \
	include/ghc-perf/history/check.h \
	include/ghc-perf/history/commits.h \
	include/ghc-perf/history/dirt.h \
	include/ghc-perf/history/drift.h \
	include/ghc-perf/history/git.h \
	include/ghc-perf/history/lines.h \
	include/ghc-perf/history/note_merge.h \
	include/ghc-perf/history/note_versions.h \
	include/ghc-perf/history/notes.h \
	include/ghc-perf/history/origin.h \
	include/ghc-perf/history/own_suite.h \
	include/ghc-perf/history/records.h \
	include/ghc-perf/history/ref_merge.h \
	include/ghc-perf/history/source.h \
	include/ghc-perf/history/stale.h \
	include/ghc-perf/history/store.h \
	include/ghc-perf/history/sync.h \
	include/ghc-perf/history/timeline.h \
	include/ghc-perf/history/worktree.h \
	include/ghc-perf/measure/checkup.h \
	include/ghc-perf/measure/collector.h \
	include/ghc-perf/measure/counter_plan.h \
	include/ghc-perf/measure/counter_set.h \
	include/ghc-perf/measure/cpu_list.h \
	include/ghc-perf/measure/describe.h \
	include/ghc-perf/measure/event.h \
	include/ghc-perf/measure/event_generic.h \
	include/ghc-perf/measure/event_pfm.h \
	include/ghc-perf/measure/event_sysfs.h \
	include/ghc-perf/measure/input.h \
	include/ghc-perf/measure/output.h \
	include/ghc-perf/measure/pass.h \
	include/ghc-perf/measure/perf_open.h \
	include/ghc-perf/measure/plan.h \
	include/ghc-perf/measure/pmu.h \
	include/ghc-perf/measure/ptrace_access.h \
	include/ghc-perf/measure/runner.h \
	include/ghc-perf/measure/spawner.h \
	include/ghc-perf/measure/spawner_protocol.h \
	include/ghc-perf/profile/call_repair.h \
	include/ghc-perf/profile/call_rest.h \
	include/ghc-perf/profile/call_tree.h \
	include/ghc-perf/profile/call_watch.h \
	include/ghc-perf/profile/capture.h \
	include/ghc-perf/profile/local_code.h \
	include/ghc-perf/profile/naming.h \
	include/ghc-perf/profile/object.h \
	include/ghc-perf/profile/perf_sampler.h \
	include/ghc-perf/profile/process.h \
	include/ghc-perf/profile/profile.h \
	include/ghc-perf/profile/recorder.h \
	include/ghc-perf/profile/records.h \
	include/ghc-perf/profile/ring.h \
	include/ghc-perf/profile/sampler.h \
	include/ghc-perf/profile/session.h \
	include/ghc-perf/profile/stack_sample.h \
	include/ghc-perf/profile/symbols.h \
	include/ghc-perf/profile/system_call.h \
	include/ghc-perf/profile/task_stat.h \
	include/ghc-perf/profile/traced_threads.h \
	include/ghc-perf/profile/tracee.h \
	include/ghc-perf/profile/tracer.h \
	include/ghc-perf/profile/unwind.h \
	include/ghc-perf/profile/unwind_table.h \
	include/ghc-perf/publish/http.h \
	include/ghc-perf/publish/servers.h \
	include/ghc-perf/render/checkup.h \
	include/ghc-perf/render/comparison.h \
	include/ghc-perf/render/dashboard.h \
	include/ghc-perf/render/events.h \
	include/ghc-perf/render/explanation.h \
	include/ghc-perf/render/history.h \
	include/ghc-perf/render/page.h \
	include/ghc-perf/render/profile.h \
	include/ghc-perf/render/style.h \
	include/ghc-perf/render/summary.h \
	include/ghc-perf/render/table.h \
	include/ghc-perf/results/batch.h \
	include/ghc-perf/results/cells.h \
	include/ghc-perf/results/context.h \
	include/ghc-perf/results/declared.h \
	include/ghc-perf/results/definition.h \
	include/ghc-perf/results/encoding.h \
	include/ghc-perf/results/label.h \
	include/ghc-perf/results/lookalike.h \
	include/ghc-perf/results/metric.h \
	include/ghc-perf/results/results.h \
	include/ghc-perf/results/spreadsheet.h \
	include/ghc-perf/results/table_rows.h \
	include/ghc-perf/results/units.h \
	include/ghc-perf/stats/change_points.h \
	include/ghc-perf/stats/describe.h \
	include/ghc-perf/stats/difference.h \
	include/ghc-perf/stats/distribution.h \
	include/ghc-perf/suite/benchmark.h \
	include/ghc-perf/suite/document.h \
	include/ghc-perf/suite/placeholders.h \
	include/ghc-perf/suite/resume.h \
	include/ghc-perf/suite/suite.h \
	include/ghc-perf/suite/trial.h

# The spawner has no C library, so none of the flags above suit it. It is embedded in ghc-perf.
spawner_sources = \
	src/measure/spawner/children.c \
	src/measure/spawner/main.c \
	src/measure/spawner/run.c \
	src/measure/spawner/system.c
spawner_headers = \
	src/measure/spawner/children.h \
	src/measure/spawner/run.h \
	src/measure/spawner/system.h
spawner_flags = -std=gnu11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -Os -ffreestanding \
	-fno-stack-protector -fno-pie -fno-asynchronous-unwind-tables -static -nostdlib -s

ghc-perf-spawn: $(spawner_sources) $(spawner_headers) include/ghc-perf/measure/spawner_protocol.h
	$(AM_V_CCLD)$(CC) $(spawner_flags) $(WARNING_CFLAGS) -I$(srcdir)/include $(CPPFLAGS) \
		-o $@ $(filter %.c,$^)

src/measure/spawner.$(OBJEXT): ghc-perf-spawn

assets = \
	src/render/assets/comparison.js \
	src/render/assets/dashboard.js \
	src/render/assets/dashboard_charts.js \
	src/render/assets/dashboard_data.js \
	src/render/assets/dashboard_views.js \
	src/render/assets/explanation.js \
	src/render/assets/flamegraph.js \
	src/render/assets/page.css \
	src/render/assets/page.html \
	src/render/assets/page.js

src/render/page.$(OBJEXT): $(assets)

if HAVE_CMOCKA
check_PROGRAMS = unit-tests
unit_tests_LDADD = libghc-perf.a -lcmocka
unit_tests_SOURCES = \
	tests/unit/binary.c \
	tests/unit/change_points.c \
	tests/unit/main.c \
	tests/unit/number.c \
	tests/unit/report_filter.c \
	tests/unit/unit.h \
	tests/unit/verdicts.c \
	tests/unit/words.c \
	tests/unit/wrapper.c \
	tests/unit/zcode.c
endif

# For contrib/fuzz.sh; it needs clang.
EXTRA_PROGRAMS = fuzzer
fuzzer_SOURCES = tests/fuzz/fuzz.c
fuzzer_LDADD = libghc-perf.a
fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

# ghc-perf prints these itself, from the tables behind --help.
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

# For example: make check PYTEST_FLAGS='-k rts'
check-local: ghc-perf $(check_PROGRAMS)
	$(run_pytest) $(srcdir)/tests/unit $(srcdir)/tests/cli

# The counter tests on AArch64, under QEMU with its emulated PMU.
.PHONY: check-pmu
check-pmu: ghc-perf
	$(run_pytest) $(srcdir)/tests/pmu

clean-local:
	rm -rf test-programs pmu

CLEANFILES = ghc-perf-spawn $(manuals) $(EXTRA_PROGRAMS)
dist_doc_DATA = README.md LICENSE
EXTRA_DIST = $(spawner_sources) $(spawner_headers) $(assets) contrib docs tests .clang-format .clang-tidy .flake8

/* The table of commands. */
#include "cli/command.h"
#include "ghc-perf/base/registry.h"

/* In the order of --help. The members of a family must stand together. */
// clang-format off
#define COMMANDS(ROW)                 \
    ROW(run_command)                  \
    ROW(profile_command)              \
    ROW(heap_command)                 \
    ROW(ab_command)                   \
    ROW(compare_command)              \
    ROW(explain_command)              \
    ROW(tune_rts_command)             \
    ROW(tune_ghc_command)             \
    ROW(show_command)                 \
    ROW(convert_command)              \
    ROW(events_command)               \
    ROW(doctor_command)               \
    ROW(suite_command)                \
    ROW(nofib_command)                \
    ROW(history_add_command)          \
    ROW(history_measure_command)      \
    ROW(history_show_command)         \
    ROW(history_check_command)        \
    ROW(history_bisect_command)       \
    ROW(history_watch_command)        \
    ROW(history_sync_command)         \
    ROW(dashboard_command)            \
    ROW(publish_lnt_command)          \
    ROW(publish_codespeed_command)    \
    ROW(manual_command)
// clang-format on
REGISTRY(struct command, command_table, COMMANDS);

const struct command *const *const commands = command_table;

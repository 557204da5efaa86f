/* The table of commands. */
#include "cli/command.h"
#include "ghc-perf/base/registry.h"

/*
 * In the order of --help and the man page, each under the question that it answers. The first is
 * the default command. The members of a family must stand together.
 */
// clang-format off
#define QUESTIONS_AND_COMMANDS(QUESTION, ROW)           \
    QUESTION("What does a program cost?")               \
    ROW(run_command)                                    \
    ROW(suite_command)                                  \
    ROW(show_command)                                   \
    QUESTION("Where do its time and memory go?")        \
    ROW(profile_command)                                \
    ROW(heap_command)                                   \
    QUESTION("Why is it slow, and what cures it?")      \
    ROW(explain_command)                                \
    ROW(tune_rts_command)                               \
    ROW(tune_ghc_command)                               \
    QUESTION("Did a change make it faster or slower?")  \
    ROW(ab_command)                                     \
    ROW(compare_command)                                \
    ROW(nofib_command)                                  \
    QUESTION("Which commit made it slower?")            \
    ROW(history_measure_command)                        \
    ROW(history_check_command)                          \
    ROW(history_bisect_command)                         \
    ROW(history_show_command)                           \
    ROW(history_add_command)                            \
    ROW(history_watch_command)                          \
    ROW(history_sync_command)                           \
    ROW(dashboard_command)                              \
    QUESTION("How do I use results with other tools?")  \
    ROW(convert_command)                                \
    ROW(publish_lnt_command)                            \
    ROW(publish_codespeed_command)                      \
    QUESTION("How do I set up this machine?")           \
    ROW(doctor_command)                                 \
    ROW(events_command)                                 \
    ROW(manual_command)
// clang-format on

#define LEAVE_OUT(text)
#define COMMANDS(ROW) QUESTIONS_AND_COMMANDS(LEAVE_OUT, ROW)
REGISTRY(struct command, command_table, COMMANDS);

const struct command *const *const commands = command_table;

#define QUESTION_ENTRY(text) {.question = (text)},
#define COMMAND_ENTRY(name) {.command = &(name)},
const struct outline_entry command_outline[] = {
    QUESTIONS_AND_COMMANDS(QUESTION_ENTRY, COMMAND_ENTRY){0},
};

/* --help, made from the tables of commands and options. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/base/strbuf.h"

void help_for_command(struct strbuf *out, const struct command *command);
/* All commands, under the questions that they answer, and the default command's options. */
void help_overview(struct strbuf *out);
/* A list of the commands whose names start with PREFIX, such as "history ". */
void help_for_family(struct strbuf *out, const char *prefix);

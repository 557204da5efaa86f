/* The man page and completions. They come from the tables of commands, as --help does. */
#pragma once

#include "ghc-perf/base/strbuf.h"

void manual_write_man(struct strbuf *out);
void manual_write_bash(struct strbuf *out);
void manual_write_zsh(struct strbuf *out);
void manual_write_fish(struct strbuf *out);

/*
 * The watcher that samples allocation, so that every byte has the same expected weight.
 *
 * Small objects are sampled by the block. A cycle is the time between two collections. The program
 * is stopped at the start of some cycles, which each stand for the cycles around them. We
 * then cut a nursery into stretches, and watch one random block of each in turn. The code that
 * opens that block is charged with the whole stretch. The choice never depends on what the program
 * does next, so no loop can keep step with it.
 *
 * Large objects bypass the nursery. Each is a sample, unless they come too fast; then one in so
 * many stands for the others.
 */
#pragma once

#include "ghc-perf/sampling/watcher.h"
#include "sampling/ptrace/capture.h"

struct watcher *allocation_watcher_create(struct capturer *capturer, struct recorder *recorder);

#pragma once

#include "ghc-perf/linux/tracee.h"

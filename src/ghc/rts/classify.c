#include "ghc-perf/ghc/rts/classify.h"

#include <fnmatch.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

enum scope {
    ANYWHERE,
    INNERMOST,       /* only as the runtime's innermost frame: its callees do real work */
    INNERMOST_IN_GC, /* and only under the collector */
};

/* Of the rules that a stack's frames match, the earliest wins. Functions are globs. */
static const struct rule {
    enum activity activity;
    enum scope scope;
    const char *gc_phase;
    const char *functions;
} rules[] = {
    {ACTIVITY_SANITY, ANYWHERE, NULL,
     "checkSanity checkFreeListSanity checkNurserySanity checkWeakPtrSanity memInventory "
     "findMemoryLeak LOOKS_LIKE_* checkTSO checkSTACK checkStackChunk checkStackFrame checkClosure "
     "checkFullHeap checkGeneration checkGlobalTSOList checkMutableList* checkStaticObjects "
     "checkRunQueue checkLargeObjects checkNonmoving* checkSparkCountInvariant"},
    {ACTIVITY_PROFILING, ANYWHERE, NULL,
     "heapCensus* retainerProfile LdvCensus* LDV_record* pushCostCentre enterFunC* appendCCS "
     "reportCCSProfiling initProfiling registerCcList registerCcsList"},
    {ACTIVITY_EVENTLOG, ANYWHERE, NULL,
     "trace[A-Z]*_ traceUserMsg traceUserMarker traceUserBinaryMsg postSchedEvent postSparkEvent "
     "postEventGcStats printAndClearEventBuf flushEventLog"},

    {ACTIVITY_GC_WAIT, ANYWHERE, NULL, "shutdown_gc_threads any_work"},
    {ACTIVITY_GC_WAIT, INNERMOST, NULL, "gcWorkerThread scavenge_until_all_done"},
    {ACTIVITY_GC_WAIT, INNERMOST_IN_GC, NULL,
     "yieldThread acquire_spin_lock_slow_path ACQUIRE_SPIN_LOCK waitCondition"},

    {ACTIVITY_GC, ANYWHERE, "compact", "compact update_fwd* update_bkwd*"},
    {ACTIVITY_GC, ANYWHERE, "sweep", "sweep nonmovingSweep*"},
    {ACTIVITY_GC, ANYWHERE, "mark", "nonmovingMark nonmovingMarkThreadsWeaks mark_closure"},
    {ACTIVITY_GC, ANYWHERE, "weak pointers",
     "traverseWeakPtrList markWeakPtrList gcStableNameTable"},
    {ACTIVITY_GC, ANYWHERE, "mutable lists",
     "scavenge_capability_mut_?ists* scavenge_mutable_list*"},
    {ACTIVITY_GC, ANYWHERE, "roots",
     "markCapabilit* markCAFs markStablePtrTable markScheduler mark_root"},
    {ACTIVITY_GC, ANYWHERE, "copy", "scavenge* evacuate*"},
    {ACTIVITY_GC, ANYWHERE, "other",
     "GarbageCollect nonmovingConcurrentMark* nonmovingMark_ nonmovingCollect"},

    {ACTIVITY_STARTUP, ANYWHERE, NULL, "hs_init*"},
    {ACTIVITY_STARTUP, ANYWHERE, NULL, "hs_exit* shutdownHaskell*"},
    {ACTIVITY_STM, ANYWHERE, NULL,
     "stm*Transaction* stm*TVar stm*Wait* stg_atomically* stg_*TVar* stg_retry* stg_catch_retry* "
     "stg_catch_stm* stg_catchRetry* stg_catchSTM* stg_block_stmwait dirty_TVAR"},
    {ACTIVITY_ALLOCATION, ANYWHERE, NULL,
     "allocate allocateMightFail allocatePinned allocArr* allocGroup allocGroupOnNode* "
     "allocGroup_lock allocBlock allocBlock_lock allocBlockOnNode* allocLargeChunk* stg_new*Array* "
     "stg_gc_noregs"},
    {ACTIVITY_SCHEDULER, ANYWHERE, NULL,
     "schedule scheduleWaitThread scheduleWorker scheduleDoGC scheduleThread scheduleThreadOn "
     "workerStart rts_eval* rts_lock rts_unlock suspendThread resumeThread threadPaused "
     "threadStack*flow createThread createIOThread tryWakeupThread performGC* performMajorGC "
     "yieldCapability releaseCapability* waitForCapability findSpark newSpark messageBlackHole "
     "throwTo* handle_tick *timer_thread_func ticker_thread_func waitForGcThreads StgRun* "
     "StgReturn yieldThread"},
    /* The runtime's helpers for Haskell code, which would otherwise pass for foreign code. */
    {ACTIVITY_MUTATOR, ANYWHERE, NULL,
     "dirty_* newCAF updateThunk checkBlockingQueues updateRemembSet* raiseExceptionHelper "
     "find*FrameHelper hs_atomic* hs_cmpxchg* hs_popcnt* hs_clz* hs_ctz* hs_pdep* hs_pext* "
     "hs_bswap* hs_free_stable_ptr rts_* __decode* __int_encode* __word_encode* getStablePtr "
     "freeStablePtr* lookupStableName lookupHashTable insertHashTable interpretBCO"},
};

enum { NO_RULE = COUNT_OF(rules) };

uint16_t activity_rule(const char *function)
{
    for (uint16_t rule = 0; function && rule < NO_RULE; rule++) {
        struct span rest = span_of(rules[rule].functions);
        struct span word;
        while (span_split(&rest, " ", &word)) {
            AUTO_FREE char *glob = span_dup(word);
            if (fnmatch(glob, function, 0) == 0)
                return rule;
        }
    }
    return NO_RULE;
}

bool is_collector_entry(const char *function)
{
    return equal(function, "GarbageCollect") || equal(function, "gcWorkerThread");
}

static bool is_collecting(unsigned rule)
{
    return rule < NO_RULE && ((rules[rule].gc_phase && equal(rules[rule].gc_phase, "other")) ||
                              rules[rule].scope == INNERMOST);
}

/* The rule that a frame's own rule gives way to when it is out of its scope. */
static unsigned fallback_of(unsigned rule)
{
    return activity_rule(rules[rule].scope == INNERMOST ? "GarbageCollect" : "schedule");
}

static unsigned best_rule(const struct code_role *frames, size_t count, bool complete)
{
    static uint16_t fallbacks[NO_RULE];
    bool collecting = false;
    for (size_t i = 0; i < count; i++)
        collecting = collecting || is_collecting(frames[i].rule);
    unsigned best = NO_RULE;
    bool innermost = true;
    for (size_t i = 0; i < count; i++) {
        unsigned rule = frames[i].rule;
        /* Outside the collector, a function called sweep is the user's own. */
        if (rule < NO_RULE && rules[rule].activity == ACTIVITY_GC && complete && !collecting)
            continue;
        if (rule < NO_RULE && rules[rule].scope != ANYWHERE && !(innermost && collecting)) {
            if (!fallbacks[rule])
                fallbacks[rule] = (uint16_t)fallback_of(rule);
            rule = fallbacks[rule];
        }
        best = rule < best ? rule : best;
        innermost = innermost && frames[i].kind == CODE_LIBRARY;
    }
    return best;
}

static bool has_kind(const struct code_role *frames, size_t count, enum code_kind kind)
{
    for (size_t i = 0; i < count; i++)
        if (frames[i].kind == kind)
            return true;
    return false;
}

/* Without the collector's names, the few that a runtime exports would mislead: GC allocates blocks
 * too. */
static enum activity in_stripped_runtime(const struct code_role *frames, size_t count)
{
    static uint16_t starting;
    if (!starting)
        starting = activity_rule("hs_init");
    for (size_t i = 0; i < count; i++)
        if (frames[i].rule == starting)
            return ACTIVITY_STARTUP;
    return ACTIVITY_RUNTIME;
}

/* performGC and callbacks run the scheduler and the collector on top of Haskell code. */
static bool reenters_runtime(const struct code_role *frames, size_t count)
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        bool scheduling = i > 1 && frames[i].rule < NO_RULE &&
                          rules[frames[i].rule].activity == ACTIVITY_SCHEDULER;
        known += frames[i].kind != CODE_STRIPPED ? 0 : scheduling ? 2 : frames[i].seen_in_runtime;
    }
    return known >= 2;
}

static enum activity without_rule(const struct code_role *frames, size_t count, bool whole)
{
    enum code_kind outermost = frames[count - 1].kind;
    if (outermost == CODE_HASKELL)
        return count == 1 || frames[count - 2].kind == CODE_STRIPPED ? ACTIVITY_MUTATOR
                                                                     : ACTIVITY_FOREIGN;
    if (outermost == CODE_LOADER || (whole && outermost == CODE_PROGRAM))
        return ACTIVITY_STARTUP; /* the main thread, outside hs_main */
    return whole || frames[0].kind == CODE_LIBRARY ? ACTIVITY_FOREIGN : ACTIVITY_UNKNOWN;
}

struct classification activity_of_stack(const struct code_role *frames, size_t count, bool whole)
{
    if (!count)
        return (struct classification){ACTIVITY_UNKNOWN};
    if (frames[count - 1].kind != CODE_HASKELL && has_kind(frames, count, CODE_STRIPPED))
        return (struct classification){whole || frames[0].kind == CODE_STRIPPED
                                           ? in_stripped_runtime(frames, count)
                                           : ACTIVITY_UNKNOWN};
    if (reenters_runtime(frames, count))
        return (struct classification){ACTIVITY_RUNTIME};
    unsigned rule = best_rule(frames, count, whole || frames[count - 1].kind == CODE_HASKELL);
    /* The collector's own wait for its workers is inlined into it. */
    if (rule < NO_RULE && rules[rule].activity == ACTIVITY_GC && frames[0].spinning)
        return (struct classification){ACTIVITY_GC_WAIT};
    if (rule < NO_RULE)
        return (struct classification){rules[rule].activity, rules[rule].gc_phase};
    return (struct classification){without_rule(frames, count, whole)};
}

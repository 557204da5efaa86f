#include "ghc-perf/ghc/rts/classify.h"

#include <fnmatch.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

/* Where in a stack a function must be for its rule to apply. */
enum scope {
    ANYWHERE,
    /* It must be the runtime's innermost frame, as its callees do real work. It is part of the
     * collector, so elsewhere it counts as GarbageCollect does. */
    INNERMOST,
    /* It must be innermost, and under the collector. Elsewhere it counts as the scheduler. */
    INNERMOST_IN_GC,
};

/* Of the rules that a stack's frames match, the earliest wins. */
static const struct rule {
    enum activity activity;
    enum scope scope;
    const char *gc_phase;
    const char *functions; /* Globs, separated by spaces. */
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
     "allocate allocateMightFail allocatePinned allocate*Arr* allocGroup allocGroupOnNode* "
     "allocGroup_lock allocBlock allocBlock_lock allocBlockOnNode* allocLargeChunk* stg_new*Array* "
     "stg_gc_noregs"},
    /* This marks the thunks that a thread is evaluating. Its cost grows with the Haskell stack. */
    {ACTIVITY_MUTATOR, ANYWHERE, NULL, "threadPaused"},
    {ACTIVITY_SCHEDULER, ANYWHERE, NULL,
     "schedule scheduleWaitThread scheduleWorker scheduleDoGC scheduleThread scheduleThreadOn "
     "workerStart rts_eval* rts_lock rts_unlock suspendThread resumeThread "
     "threadStack*flow createThread createIOThread tryWakeupThread performGC* performMajorGC "
     "yieldCapability releaseCapability* waitForCapability findSpark newSpark messageBlackHole "
     "throwTo* handle_tick *timer_thread_func ticker_thread_func waitForGcThreads StgRun* "
     "StgReturn yieldThread performBlockingMajorGC sendMessage signalCondition "
     "setNumCapabilities forkProcess"},
    /* The runtime's helpers for Haskell code, which would otherwise pass for foreign code. */
    {ACTIVITY_MUTATOR, ANYWHERE, NULL,
     "dirty_* newCAF updateThunk checkBlockingQueues updateRemembSet* raiseExceptionHelper "
     "find*FrameHelper hs_atomic* hs_cmpxchg* hs_popcnt* hs_clz* hs_ctz* hs_pdep* hs_pext* "
     "hs_bswap* hs_free_stable_ptr rts_* __decode* __int_encode* __word_encode* getStablePtr "
     "freeStablePtr* lookupStableName lookupHashTable insertHashTable interpretBCO "
     "recordClosureMutated cmp_thread eq_thread getMonotonicNSec getProcessElapsedTime "
     "getRTSStats* "
     "lockFile unlockFile hs_spt_* cloneStack decodeClonedStack createAdjustor"},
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
    return equal(function, "GarbageCollect") || is_collector_helper(function);
}

bool is_collector_helper(const char *function)
{
    return equal(function, "gcWorkerThread");
}

bool is_synchronisation(const char *function)
{
    return strstr(function, "pthread_mutex_") || strstr(function, "pthread_cond_");
}

static bool has_activity(unsigned rule, enum activity activity)
{
    return rule < NO_RULE && rules[rule].activity == activity;
}

/* The rules that the code below refers to. They are looked up once, as matching globs is slow. */
struct known_rules {
    unsigned collector, scheduler, startup;
};

static const struct known_rules *known_rules(void)
{
    static struct known_rules known;
    if (!known.collector)
        known = (struct known_rules){
            .collector = activity_rule("GarbageCollect"),
            .scheduler = activity_rule("schedule"),
            .startup = activity_rule("hs_init"),
        };
    return &known;
}

/* Whether a frame with this rule proves that its thread is in the collector. */
static bool proves_collection(unsigned rule)
{
    return rule == known_rules()->collector || (rule < NO_RULE && rules[rule].scope == INNERMOST);
}

/* COMPLETE says that no native callers are missing, so the collector's entry would be seen. */
static unsigned best_rule(const struct code_role *frames, size_t count, bool complete)
{
    bool collecting = false;
    for (size_t i = 0; i < count; i++)
        if (proves_collection(frames[i].rule))
            collecting = true;

    unsigned best = NO_RULE;
    bool innermost = true; /* Only libraries, such as libc, have come before this frame. */
    for (size_t i = 0; i < count; i++) {
        unsigned rule = frames[i].rule;
        /* Outside the collector, a function called sweep is the user's own. */
        if (has_activity(rule, ACTIVITY_GC) && complete && !collecting)
            continue;
        enum scope scope = rule < NO_RULE ? rules[rule].scope : ANYWHERE;
        if (scope != ANYWHERE && !(innermost && collecting))
            rule = scope == INNERMOST ? known_rules()->collector : known_rules()->scheduler;
        if (rule < best)
            best = rule;
        if (frames[i].kind != CODE_LIBRARY)
            innermost = false;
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

/*
 * A stripped runtime still exports a few names, but without the collector's they would mislead:
 * the collector allocates blocks too. So only start-up is told from the rest.
 */
static enum activity in_stripped_runtime(const struct code_role *frames, size_t count, bool whole)
{
    if (!whole && frames[0].kind != CODE_STRIPPED)
        return ACTIVITY_UNKNOWN;
    for (size_t i = 0; i < count; i++)
        if (frames[i].rule == known_rules()->startup)
            return ACTIVITY_STARTUP;
    return ACTIVITY_RUNTIME;
}

/*
 * performGC and callbacks run the scheduler and the collector on top of Haskell code. In a stripped
 * runtime that shows in one of two ways: a function of the scheduler has callees two deep, or two
 * of the functions have been seen in the runtime before.
 */
static bool reenters_stripped_runtime(const struct code_role *frames, size_t count)
{
    size_t seen_before = 0;
    for (size_t i = 0; i < count; i++) {
        if (frames[i].kind != CODE_STRIPPED)
            continue;
        if (i >= 2 && has_activity(frames[i].rule, ACTIVITY_SCHEDULER))
            return true;
        if (frames[i].seen_in_runtime)
            seen_before++;
    }
    return seen_before >= 2;
}

/* The activity of a stack in which no function matches a rule. */
static enum activity without_rule(const struct code_role *frames, size_t count, bool whole)
{
    enum code_kind outermost = frames[count - 1].kind;
    /*
     * The runtime's Cmm code calls only the runtime's C. That may end in a tail call into the C
     * library, as when putMVar wakes a thread on another capability.
     */
    if (frames[count - 1].is_stg_code)
        return count > 1 && frames[count - 2].synchronises ? ACTIVITY_SCHEDULER : ACTIVITY_MUTATOR;
    if (outermost == CODE_HASKELL) {
        /* In a stripped program, the runtime's helpers cannot be told from the user's C. */
        bool calls_foreign_code = count > 1 && frames[count - 2].kind != CODE_STRIPPED;
        return calls_foreign_code ? ACTIVITY_FOREIGN : ACTIVITY_MUTATOR;
    }
    if (outermost == CODE_LOADER || (whole && outermost == CODE_PROGRAM))
        return ACTIVITY_STARTUP; /* This is the main thread, outside hs_main. */
    return whole || frames[0].kind == CODE_LIBRARY ? ACTIVITY_FOREIGN : ACTIVITY_UNKNOWN;
}

struct classification activity_of_stack(const struct code_role *frames, size_t count, bool whole,
                                        bool parallel)
{
    if (!count)
        return (struct classification){ACTIVITY_UNKNOWN};
    bool under_haskell = frames[count - 1].kind == CODE_HASKELL;
    if (!under_haskell && has_kind(frames, count, CODE_STRIPPED))
        return (struct classification){in_stripped_runtime(frames, count, whole)};
    if (reenters_stripped_runtime(frames, count))
        return (struct classification){ACTIVITY_RUNTIME};

    unsigned rule = best_rule(frames, count, whole || under_haskell);
    if (rule == NO_RULE)
        return (struct classification){without_rule(frames, count, whole)};
    if (rules[rule].activity == ACTIVITY_GC_WAIT && !parallel)
        rule = known_rules()->collector;
    /* The collector's own wait for its workers is inlined into it, so no name shows it. */
    if (rules[rule].activity == ACTIVITY_GC && parallel && frames[0].spinning)
        return (struct classification){ACTIVITY_GC_WAIT};
    return (struct classification){rules[rule].activity, rules[rule].gc_phase};
}

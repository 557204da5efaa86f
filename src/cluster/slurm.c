#include "cluster/slurm.h"

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/subprocess.h"
#include "ghc-perf/base/words.h"

/* Whether WORD is the long option NAME, with or without a value; or the short one LETTER. */
static bool is_option(const char *word, const char *name, char letter)
{
    struct span rest = span_of(word);
    if (span_eat(&rest, "--"))
        return span_eat(&rest, name) && (!rest.length || span_starts(rest, "="));
    return letter && word[0] == '-' && word[1] == letter;
}

static struct error *add_option(struct slurm *slurm, const char *word)
{
    static const struct {
        const char *name;
        char letter;
    } ours[] = {{"array", 'a'},   {"job-name", 'J'}, {"output", 'o'},   {"error", 'e'},
                {"wait", 'W'},    {"chdir", 'D'},    {"clusters", 'M'}, {"wrap", 0},
                {"test-only", 0}, {"quiet", 'Q'}};
    struct span rest = span_of(word);
    uint64_t most;
    if (span_eat(&rest, "--array=%") && natural_parse(rest, &most)) {
        free(slurm->throttle);
        slurm->throttle = xstrdup(strchr(word, '%'));
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (is_option(word, ours[i].name, ours[i].letter))
            return error_new("sbatch's --%s would keep ghc-perf from following its jobs; leave it "
                             "out. To run at most N tasks at a time, give --array=%%N",
                             ours[i].name);
    strvec_add(&slurm->options, word);
    return NULL;
}

static struct error *set_up(struct slurm *slurm, const char *options, char *const *variables)
{
    AUTO_STRVEC(words);
    char special;
    TRY(words_split(options, &words, &special));
    if (words.count && words.items[0][0] != '-')
        return error_new("expected options of sbatch, as in --slurm='--partition=%s'",
                         words.items[0]);
    for (size_t i = 0; i < words.count; i++)
        TRY(add_option(slurm, words.items[i]));
    AUTO_FREE char *path = NULL;
    TRY(error_hint(path_find_program("sbatch", &path),
                   "run this where Slurm's jobs are submitted, or split the work with --shard"));
    /* With these variables squeue and scancel could overlook our jobs, and sbatch would block. */
    for (; *variables; variables++)
        if (!starts_with(*variables, "SQUEUE_") && !starts_with(*variables, "SCANCEL_") &&
            !starts_with(*variables, "SBATCH_WAIT="))
            strvec_add(&slurm->variables, *variables);
    return NULL;
}

struct error *slurm_init(struct slurm *slurm, const char *options, char *const *variables)
{
    AUTO_FREE char *unique = random_id();
    *slurm = (struct slurm){.job_name = xasprintf(JOB_NAME_PREFIX "%s", unique),
                            .throttle = xstrdup("")};
    struct error *error = error_at(set_up(slurm, options, variables), "--slurm");
    if (error)
        slurm_deinit(slurm);
    return error;
}

void slurm_deinit(struct slurm *slurm)
{
    free(slurm->job_name);
    strvec_deinit(&slurm->options);
    free(slurm->throttle);
    strvec_deinit(&slurm->variables);
    *slurm = (struct slurm){0};
}

/* In the name of its output, Slurm replaces %a by the task's index, so any other % is doubled. */
static char *output_option(struct array_job job)
{
    struct strbuf option = {0};
    strbuf_puts(&option, "--output=");
    for (const char *at = job.folder; *at; at++)
        strbuf_repeat(&option, *at, *at == '%' ? 2 : 1);
    strbuf_printf(&option, "/%%a/%s", job.log_name);
    return strbuf_take(&option);
}

struct error *slurm_submit(const struct slurm *slurm, struct array_job job, char **job_id)
{
    AUTO_STRVEC(words);
    /* The user's options may overrule these. */
    strvec_extend(&words, (char *[]){"sbatch", "--exclusive", "--nodes=1", "--export=ALL", NULL});
    strvec_extend(&words, slurm->options.items);
    /* A task that Slurm started again by itself would write where the lost one may still write. */
    strvec_extend(&words, (char *[]){"--parsable", "--no-requeue", NULL});
    strvec_adopt(&words, xasprintf("--job-name=%s", slurm->job_name));
    strvec_adopt(&words, xasprintf("--array=0-%zu%s", job.count - 1, slurm->throttle));
    strvec_adopt(&words, output_option(job));
    AUTO_STRBUF(answer);
    TRY(subprocess_capture_with(words.items, slurm->variables.items, span_of(job.script), &answer));

    /* A site's own scripts may print first. The last line is the ID, perhaps with ";CLUSTER". */
    struct span line = span_last_line(strbuf_span(&answer));
    struct span id;
    uint64_t number;
    span_split(&line, ";", &id);
    if (!natural_parse(id, &number))
        return error_new("sbatch gave no job's ID, but '%s'", strbuf_text(&answer));
    *job_id = span_dup(id);
    return NULL;
}

struct error *slurm_cancel(const struct slurm *slurm, const char *job_name)
{
    AUTO_FREE char *name = xasprintf("--name=%s", job_name);
    AUTO_STRBUF(unwanted);
    return subprocess_capture_with((char *[]){"scancel", name, NULL}, slurm->variables.items,
                                   span_of(""), &unwanted);
}

struct error *slurm_queue_read(struct slurm_queue *queue, const struct slurm *slurm)
{
    AUTO_FREE char *name = xasprintf("--name=%s", slurm->job_name);
    char *words[] = {"squeue", "--noheader",           "--all", "--array", "--states=all",
                     name,     "--format=%F_%K|%T|%R", NULL};
    AUTO_STRBUF(listing);
    TRY(subprocess_capture_with(words, slurm->variables.items, span_of(""), &listing));
    struct span rest = strbuf_span(&listing);
    for (struct span line, id, state; span_line(&rest, &line);) {
        bool is_task = span_split(&line, "|", &id) && span_split(&line, "|", &state) && line.data;
        if (is_task && interner_add(&queue->ids, span_trim(id)) == queue->states.count) {
            strvec_adopt(&queue->states, span_dup(state));
            strvec_adopt(&queue->details, span_dup(line));
        }
    }
    return NULL;
}

void slurm_queue_deinit(struct slurm_queue *queue)
{
    interner_deinit(&queue->ids);
    strvec_deinit(&queue->states);
    strvec_deinit(&queue->details);
}

/* Slurm has many states that pass, so one that we do not know counts as running. */
static enum slurm_phase phase_of(const char *state)
{
    static const char *const failures[] = {"BOOT_FAIL", "CANCELLED",     "DEADLINE",  "FAILED",
                                           "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",
                                           "TIMEOUT",   "SPECIAL_EXIT",  NULL};
    if (one_of(state, failures))
        return SLURM_FAILED;
    if (equal(state, "COMPLETED"))
        return SLURM_COMPLETED;
    return equal(state, "PENDING") ? SLURM_PENDING : SLURM_RUNNING;
}

struct slurm_task slurm_queue_find(const struct slurm_queue *queue, const char *id)
{
    uint32_t index = interner_find(&queue->ids, span_of(id));
    if (index >= queue->states.count)
        return (struct slurm_task){.phase = SLURM_FORGOTTEN, .state = "gone", .detail = ""};
    const char *state = queue->states.items[index];
    return (struct slurm_task){
        .phase = phase_of(state), .state = state, .detail = queue->details.items[index]};
}

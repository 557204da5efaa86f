#include "ghc-perf/git/commits.h"

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/base/system/file.h"

bool is_commit_range(const char *word)
{
    return strstr(word, "..") && !strstr(word, "../") && !path_exists(word);
}

uint32_t commits_find(const struct commits *commits, struct span id)
{
    uint32_t index = interner_find(&commits->ids, id);
    return index == NOT_INTERNED ? NO_COMMIT : index;
}

/* Reduces git's decorations to the tags, in place: "grafted, tag: v1, tag: v2" becomes "v1, v2". */
static const char *keep_tags(char *decorations)
{
    char *end = decorations;
    struct span rest = span_of(decorations);
    for (struct span decoration; span_split(&rest, ", ", &decoration);) {
        if (!span_eat(&decoration, "tag: "))
            continue;
        if (end > decorations)
            end = mempcpy(end, ", ", strlen(", "));
        memmove(end, decoration.data, decoration.length);
        end += decoration.length;
    }
    *end = '\0';
    return decorations;
}

/* The option that makes git print the fields that take_commit reads. The caller frees it. */
static char *format_option(unsigned flags)
{
    const char *body = flags & COMMITS_WITH_BODIES ? "%b" : "";
    return xasprintf(
        "--format=tformat:%%H%%x00%%P%%x00%%ct%%x00%%an%%x00%%s%%x00%%D%%x00%s%%x00%%T", body);
}

static struct commit take_commit(struct span *log)
{
    struct commit commit = {.parent = NO_COMMIT};
    commit.id = git_take_field(log);
    commit.parents = git_take_field(log);
    commit.time = strtoll(git_take_field(log), NULL, 10);
    commit.author = git_take_field(log);
    commit.subject = git_take_field(log);
    commit.tags = keep_tags((char *)git_take_field(log));
    commit.body = git_take_field(log);
    commit.tree = git_take_field(log);
    return commit;
}

/* Fills the list from its text. Outside a range, each commit counts as the parent of the next. */
static void parse_log(struct commits *commits, bool is_range)
{
    uint32_t last = NO_COMMIT;
    for (struct span log = strbuf_span(&commits->text); log.length;) {
        struct commit commit = take_commit(&log);
        if (interner_has(&commits->ids, commit.id))
            continue;
        struct span first_parent = {commit.parents, strcspn(commit.parents, " ")};
        commit.parent = is_range ? commits_find(commits, first_parent) : last;
        last = interner_add(&commits->ids, span_of(commit.id));
        ARRAY_PUSH(*commits, commit);
    }
    for (uint32_t i = last; i != NO_COMMIT; i = commits->items[i].parent)
        commits->items[i].mainline = true;
}

/* Adds PREFIX and the ID of the commit NAME to ARGS. As in git, an empty name means HEAD. */
static struct error *add_revision(const struct repository *repository, struct span name,
                                  const char *prefix, struct strvec *args)
{
    AUTO_FREE char *revision = name.length ? span_dup(name) : xstrdup("HEAD");
    AUTO_FREE char *id = NULL;
    TRY(git_resolve(repository, revision, &id));
    strvec_adopt(args, xasprintf("%s%s", prefix, id));
    return NULL;
}

/* RANGE is A..B, or a single revision that stands for its whole history. */
static struct error *add_range(const struct repository *repository, const char *range,
                               struct strvec *args)
{
    strvec_extend(args, (char *[]){"--topo-order", "--reverse", NULL});
    const char *dots = strstr(range, "..");
    if (!dots)
        return add_revision(repository, span_of(range), "", args);
    struct span newer_end = span_of(dots + strlen(".."));
    if (span_starts(newer_end, "."))
        return error_new("'%s': a range has two dots, as in main..topic", range);
    TRY(add_revision(repository, span_between(range, dots), "^", args));
    return add_revision(repository, newer_end, "", args);
}

static struct error *add_separate_revisions(const struct repository *repository,
                                            char *const *revisions, struct strvec *args)
{
    strvec_add(args, "--no-walk=unsorted");
    for (size_t i = 0; revisions[i]; i++) {
        if (strstr(revisions[i], ".."))
            return error_new("give one range, or several commits, but not both");
        TRY(add_revision(repository, span_of(revisions[i]), "", args));
    }
    return NULL;
}

/* The range that the operands name, or NULL if they are separate revisions. */
static const char *range_of(char *const *operands, unsigned flags)
{
    if (!operands[0])
        return "HEAD";
    if (operands[1])
        return NULL;
    bool is_range = (flags & COMMITS_ANCESTORS) || strstr(operands[0], "..");
    return is_range ? operands[0] : NULL;
}

struct error *commits_list(struct commits *commits, const struct repository *repository,
                           char *const *operands, unsigned flags, unsigned most)
{
    AUTO_STRVEC(args);
    *commits = (struct commits){0};
    strvec_extend(&args, (char *[]){"log", "-z", "--no-show-signature", "--encoding=UTF-8",
                                    "--decorate=short", "--decorate-refs=refs/tags/", NULL});
    strvec_adopt(&args, format_option(flags));
    if (flags & COMMITS_FIRST_PARENT)
        strvec_add(&args, "--first-parent");
    if (most)
        strvec_adopt(&args, xasprintf("--max-count=%u", most));
    const char *range = range_of(operands, flags);
    if (range)
        TRY(add_range(repository, range, &args));
    else
        TRY(add_separate_revisions(repository, operands, &args));
    strvec_add(&args, "--");

    struct error *error = git_run_list(repository, &args, &commits->text);
    if (error) {
        commits_deinit(commits);
        return error;
    }
    parse_log(commits, range != NULL);
    return NULL;
}

void commits_deinit(struct commits *commits)
{
    free(commits->items);
    interner_deinit(&commits->ids);
    strbuf_deinit(&commits->text);
    *commits = (struct commits){0};
}

char *branch_of_range(const struct repository *repository, const char *range)
{
    const char *tip = strstr(range, "..") + 2;
    if (!*tip || *tip == '-')
        return NULL;
    AUTO_FREE char *ref =
        GIT_VALUE(repository, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", tip);
    if (!ref)
        return NULL;
    struct span branch = span_of(ref);
    struct span remote;
    if (span_eat(&branch, "refs/remotes/"))
        span_split(&branch, "/", &remote);
    else if (!span_eat(&branch, "refs/heads/"))
        return NULL;
    return span_dup(branch);
}

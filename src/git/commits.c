#include "ghc-perf/git/commits.h"

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/base/system/file.h"

enum { FIELDS = 8 };

bool is_commit_range(const char *word)
{
    return strstr(word, "..") && !strstr(word, "../") && !path_exists(word);
}

/* "grafted, tag: v1, tag: v2" becomes "v1, v2". */
static void keep_tags(char *decorations)
{
    char *end = decorations;
    struct span rest = span_of(decorations);
    for (struct span each; span_split(&rest, ", ", &each);) {
        if (!span_eat(&each, "tag: "))
            continue;
        if (end > decorations)
            end = mempcpy(end, ", ", 2);
        end = (char *)memmove(end, each.data, each.length) + each.length;
    }
    *end = '\0';
}

static void parse(struct commits *commits, bool chained)
{
    for (char *at = commits->text.data; at && at < commits->text.data + commits->text.length;) {
        char *fields[FIELDS];
        for (size_t i = 0; i < FIELDS; i++) {
            fields[i] = at;
            at += strlen(at) + (at + strlen(at) < commits->text.data + commits->text.length);
        }
        keep_tags(fields[5]);
        uint32_t parent =
            chained
                ? (uint32_t)commits->count - 1
                : interner_find(&commits->ids, (struct span){fields[1], strcspn(fields[1], " ")});
        if (interner_add(&commits->ids, span_of(fields[0])) == commits->count)
            ARRAY_PUSH(*commits, (struct commit){fields[0], fields[1], fields[3], fields[4],
                                                 fields[5], fields[6], strtoll(fields[2], NULL, 10),
                                                 parent, .tree = fields[7]});
    }
    for (uint32_t i = (uint32_t)commits->count - 1; i != NO_COMMIT; i = commits->items[i].parent)
        commits->items[i].mainline = true;
}

static struct error *add_revision(const struct repository *repository, struct span name,
                                  const char *prefix, struct strvec *words)
{
    AUTO_FREE char *revision = name.length ? span_dup(name) : xstrdup("HEAD");
    AUTO_FREE char *id = NULL;
    TRY(git_resolve(repository, revision, &id));
    strvec_adopt(words, xasprintf("%s%s", prefix, id));
    return NULL;
}

static struct error *add_range(const struct repository *repository, const char *range,
                               struct strvec *words)
{
    struct span last = span_of(range);
    struct span first = last;
    span_split(&last, "..", &first);
    if (last.data && span_starts(last, "."))
        return error_new("'%s': a range has two dots, as in main..topic", range);
    strvec_extend(words, (char *[]){"--topo-order", "--reverse", NULL});
    if (last.data)
        TRY(add_revision(repository, first, "^", words));
    return add_revision(repository, last.data ? last : first, "", words);
}

struct error *commits_list(struct commits *commits, const struct repository *repository,
                           char *const *operands, unsigned flags, unsigned most)
{
    AUTO_STRVEC(words);
    *commits = (struct commits){0};
    strvec_extend(&words, (char *[]){"log", "-z", "--no-show-signature", "--encoding=UTF-8",
                                     "--decorate=short", "--decorate-refs=refs/tags/", NULL});
    strvec_adopt(
        &words,
        xasprintf("--format=tformat:%%H%%x00%%P%%x00%%ct%%x00%%an%%x00%%s%%x00%%D%%x00%s%%x00%%T",
                  flags & COMMITS_WITH_BODIES ? "%b" : ""));
    if (flags & COMMITS_FIRST_PARENT)
        strvec_add(&words, "--first-parent");
    if (most)
        strvec_adopt(&words, xasprintf("--max-count=%u", most));
    bool ranged = !operands[0] ||
                  (!operands[1] && ((flags & COMMITS_ANCESTORS) || strstr(operands[0], "..")));
    if (ranged)
        TRY(add_range(repository, operands[0] ? operands[0] : "HEAD", &words));
    else
        strvec_add(&words, "--no-walk=unsorted");
    for (; !ranged && *operands; operands++)
        TRY(strstr(*operands, "..") ? error_new("give one range, or several commits, but not both")
                                    : add_revision(repository, span_of(*operands), "", &words));
    strvec_add(&words, "--");
    TRY(git_run(repository, (const char *const *)words.items, span_of(""), &commits->text));
    parse(commits, !ranged);
    return NULL;
}

void commits_deinit(struct commits *commits)
{
    free(commits->items);
    interner_deinit(&commits->ids);
    strbuf_deinit(&commits->text);
    *commits = (struct commits){0};
}

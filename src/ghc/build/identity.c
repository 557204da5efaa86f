#include "ghc-perf/ghc/build/identity.h"

#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/binary/target.h"

static struct file_stamp add_file(struct compiler_identity *identity, const char *path)
{
    struct identified_file file = {.path = xstrdup(path), .stamp = file_stamp_of(path)};
    ARRAY_PUSH(identity->files, file);
    return file.stamp;
}

void compiler_identity_add_library(struct compiler_identity *identity, const char *path)
{
    struct file_stamp stamp = add_file(identity, path);
    strbuf_printf(&identity->text, "\n%s %jd.%09jd", path_base(path), (intmax_t)stamp.seconds,
                  (intmax_t)stamp.nanoseconds);
}

/* Most of a dynamic GHC is in its libraries. ldd prints each as "NAME => PATH (ADDRESS)". */
static void add_shared_libraries(struct compiler_identity *identity, const struct recipe *recipe,
                                 char *executable)
{
    AUTO_STRBUF(listing);
    failed(recipe->run(recipe->data, (char *[]){"ldd", executable, NULL}, &listing));
    struct span rest = strbuf_span(&listing);
    struct span line, name, path;
    while (span_line(&rest, &line)) {
        if (!span_split(&line, " => ", &name) || !span_split(&line, " (0x", &path))
            continue;
        AUTO_FREE char *library = span_dup(path);
        if (is_haskell_library(path_base(library)))
            compiler_identity_add_library(identity, library);
    }
}

/* Returns false if PROGRAM is a script that cannot be followed to an executable. */
static bool add_program(struct compiler_identity *identity, const struct recipe *recipe,
                        const char *program)
{
    AUTO_FREE char *path = NULL;
    if (failed(process_env_find_program(recipe->env, program, &path)))
        return true;
    AUTO(target_deinit) struct target target;
    target_init(&target, path, recipe->env);
    strbuf_puts(&identity->text, or_empty(target.identity));
    AUTO_FREE char *reachable = path_in(recipe->env->folder, path);
    add_file(identity, reachable);
    if (target.executable)
        add_file(identity, target.executable);
    if (target.binary.dynamic)
        add_shared_libraries(identity, recipe, target.executable);
    return target.kind != TARGET_SCRIPT;
}

/*
 * Whatever a script does, the runtime of the GHC that it starts tells which that is. It begins a
 * file of statistics with its command line, which has the script's flags too:
 *
 *     '/usr/lib/ghc/bin/ghc' '-B/usr/lib/ghc' '--numeric-version' +RTS '-t/dev/stdout'
 */
static void ask_for_command_line(const struct recipe *recipe, const char *script,
                                 struct strvec *words)
{
    char *question[] = {(char *)script, "--numeric-version", "+RTS", "-t/dev/stdout", "-RTS", NULL};
    AUTO_STRBUF(answer);
    failed(recipe->run(recipe->data, question, &answer));
    struct span rest = strbuf_span(&answer);
    for (struct span line; !words->count && span_line(&rest, &line);) {
        AUTO_FREE char *text = span_dup(line);
        char special;
        if (starts_with(text, "'") && strstr(text, " +RTS "))
            failed(words_split(text, words, &special));
    }
}

/* A word that differs from call to call, such as a temporary folder, is no part of the identity. */
static void add_program_behind(struct compiler_identity *identity, const struct recipe *recipe,
                               const char *script)
{
    AUTO_STRVEC(words);
    AUTO_STRVEC(again);
    ask_for_command_line(recipe, script, &words);
    if (!words.count)
        return;
    ask_for_command_line(recipe, script, &again);
    for (size_t i = 0; i < words.count; i++)
        if (strvec_contains(&again, words.items[i]))
            strbuf_printf(&identity->text, "\n%s", words.items[i]);
    add_program(identity, recipe, words.items[0]);
}

void compiler_identity_init(struct compiler_identity *identity, const struct recipe *recipe,
                            const char *program)
{
    *identity = (struct compiler_identity){0};
    if (!add_program(identity, recipe, program))
        add_program_behind(identity, recipe, program);
}

void compiler_identity_deinit(struct compiler_identity *identity)
{
    for (size_t i = 0; i < identity->files.count; i++)
        free(identity->files.items[i].path);
    free(identity->files.items);
    strbuf_deinit(&identity->text);
    *identity = (struct compiler_identity){0};
}

const char *compiler_identity_changed_file(const struct compiler_identity *identity)
{
    for (size_t i = 0; i < identity->files.count; i++) {
        const struct identified_file *file = &identity->files.items[i];
        if (!file_stamps_equal(file_stamp_of(file->path), file->stamp))
            return file->path;
    }
    return NULL;
}

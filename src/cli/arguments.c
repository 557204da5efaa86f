#include "cli/arguments.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

struct parser {
    const struct command *command;
    char **next;
    void *options;
    struct arguments *arguments;
};

/* An option, and the structure that holds its field. */
struct found {
    const struct option_spec *spec;
    void *target;
};

/* Finds an option by NAME, or by LETTER if NAME is NULL. SUGGESTION may be NULL. */
static struct found find_option(const struct parser *parser, const char *name, char letter,
                                struct suggestion *suggestion)
{
    for (struct option_walk walk = {.group = parser->command->groups}; option_walk_next(&walk);) {
        if (name ? equal(name, walk.spec->name) : letter == walk.spec->letter)
            return (struct found){walk.spec, (char *)parser->options + walk.group->offset};
        if (suggestion)
            suggestion_offer(suggestion, walk.spec->name);
    }
    return (struct found){0};
}

/* As in "-e cycles instructions -- ./Program". The words count only if all suit the option. */
static struct error *take_further_words(struct parser *parser, struct found option)
{
    char **end = parser->next;
    while (*end && !equal(*end, "--"))
        end++;
    for (char **word = parser->next; word < end; word++)
        if (!*end || !option.spec->takes_word(*word))
            return NULL;
    for (; parser->next < end; parser->next++)
        TRY(option_apply(option.spec, *parser->next, option.target));
    return NULL;
}

static struct error *missing_value(const struct option_spec *spec)
{
    AUTO_FREE char *metavar = option_metavar(spec);
    return error_new("--%s needs a value: %s", spec->name, metavar);
}

/* ATTACHED is a value in the option's own word, or NULL. */
static struct error *apply(struct parser *parser, struct found option, const char *attached)
{
    const struct option_spec *spec = option.spec;
    if (!spec->metavar && attached)
        return error_new("--%s takes no value", spec->name);
    if (spec->metavar && spec->metavar[0] != '[' && !attached) {
        if (!*parser->next || equal(*parser->next, "--"))
            return missing_value(spec);
        attached = *parser->next++;
    }
    TRY(option_apply(spec, attached, option.target));
    return spec->takes_word ? take_further_words(parser, option) : NULL;
}

static struct error *unknown_option(const struct parser *parser, const char *option,
                                    const char *nearest)
{
    struct error *error = error_new("unknown option %s", option);
    return nearest ? error_hint(error, "did you mean --%s?", nearest)
                   : error_hint(error, "see 'ghc-perf %s --help'", parser->command->name);
}

static struct error *parse_long(struct parser *parser, const char *word)
{
    const char *value = strchr(word, '=');
    AUTO_FREE char *option = xstrndup(word, strcspn(word, "="));
    struct suggestion suggestion = {.word = option + 2};
    struct found found = find_option(parser, option + 2, 0, &suggestion);
    if (!found.spec)
        return unknown_option(parser, option, suggestion.best);
    return apply(parser, found, value ? value + 1 : NULL);
}

/* A word such as -qs, -r5 or -r=5. The first letter that takes a value ends the options in it. */
static struct error *parse_letters(struct parser *parser, const char *word)
{
    const char *letters = word + 1;
    for (const char *at = letters; *at; at++) {
        struct found found = find_option(parser, NULL, *at, NULL);
        if (!found.spec) {
            bool is_long_name = find_option(parser, letters, 0, NULL).spec != NULL;
            return unknown_option(parser, (char[]){'-', *at, '\0'}, is_long_name ? letters : NULL);
        }
        if (found.spec->metavar) {
            const char *value = at[1] == '=' ? at + 2 : at + 1;
            return apply(parser, found, at[1] ? value : NULL);
        }
        TRY(apply(parser, found, NULL));
    }
    return NULL;
}

struct error *arguments_parse(const struct command *command, char **words, void *options,
                              struct arguments *arguments)
{
    struct parser parser = {
        .command = command, .next = words, .options = options, .arguments = arguments};
    while (*parser.next && !arguments->help && !arguments->version) {
        const char *word = *parser.next++;
        bool is_option = word[0] == '-' && word[1];
        if (!is_option)
            strvec_add(&arguments->operands, word);
        if (equal(word, "--") || (!is_option && command->takes_program))
            break;
        arguments->help = equal(word, "-h") || equal(word, "--help");
        arguments->version = equal(word, "--version");
        if (is_option && !arguments->help && !arguments->version)
            TRY(word[1] == '-' ? parse_long(&parser, word) : parse_letters(&parser, word));
    }
    strvec_extend(&arguments->operands, parser.next);
    return NULL;
}

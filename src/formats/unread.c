#include "formats/unread.h"

#include <ctype.h>

/* A kind's marks are looked for in this many bytes at the top of the file. */
enum { HEAD_SIZE = 64 * 1024 };

/* A file is of a kind if it has all the signs that the row gives. */
struct kind {
    const char *start; /* What it starts with, after any white space. */
    const char *marks[2];
    bool (*test)(struct span text);
    const char *name;
    const char *advice;
};

/* Whether the first line ends in SEPARATOR and a number, and holds MARK before them. */
static bool starts_with_figure(struct span text, char separator, const char *mark)
{
    struct span line;
    struct number number;
    const char *last = span_line(&text, &line) ? memrchr(line.data, separator, line.length) : NULL;
    return last && number_parse(span_between(last + 1, span_end(line)), &number) &&
           span_find(span_between(line.data, last), mark);
}

static bool is_folded(struct span text)
{
    /* The first stack may well have only one frame, so the first with two is looked at as well. */
    const char *semicolon = span_find(text, ";");
    return semicolon && starts_with_figure(text, ' ', "") &&
           starts_with_figure(span_between(semicolon, span_end(text)), ' ', ";");
}

static bool is_tar(struct span text)
{
    static const size_t offset_of_magic = 257;
    return text.length > offset_of_magic && memchr(text.data, '\0', offset_of_magic) &&
           span_starts(span_skip(text, offset_of_magic), "ustar");
}

static bool is_gipeda(struct span text)
{
    return starts_with_figure(text, ';', "/");
}

/* A sample starts like "Main 4021 8814.123456: 250000 cycles:u:". */
static bool is_perf_script(struct span text)
{
    struct span line = {0};
    while (span_line(&text, &line) && span_starts(line, "#"))
        continue;
    struct span before;
    span_split(&line, ": ", &before);
    static const size_t decimals = 6;
    const char *point = line.data ? memrchr(before.data, '.', before.length) : NULL;
    uint64_t fraction;
    return point && point > before.data && isdigit((unsigned char)point[-1]) &&
           (size_t)(span_end(before) - point) > decimals &&
           natural_parse(span_between(point + 1, span_end(before)), &fraction) &&
           span_find(line, ":");
}

#define SAVE_RESULTS "give the results that it was made from, which -o FILE saves"
#define UNPACK "unpack it, and give the file inside"
#define TAKE_A_PROFILE "take a profile with 'ghc-perf profile -o FILE PROGRAM'"
#define COUNT_WITH_US "'ghc-perf run --cachegrind -o FILE PROGRAM' saves such counts"

// clang-format off
/* These go before the readers, since a program or a page may well hold a line of a report. */
static const struct kind unmistakable_kinds[] = {
    {"\177ELF", {0}, NULL, "a program or a library",
     "to measure a program, use 'ghc-perf run -o FILE PROGRAM'"},
    {"PERFILE2", {0}, NULL, "a recording of perf (perf.data)",
     TAKE_A_PROFILE ", or if it is from 'perf stat record', give the output of 'perf stat report'"},
    {"\x1f\x8b", {0}, NULL, "compressed with gzip",
     "unpack it with gunzip; a pprof profile is such a file too, and is written but not read"},
    {"\3757zXZ", {0}, NULL, "compressed with xz", "unpack it with unxz"},
    {"BZh", {"1AY&SY"}, NULL, "compressed with bzip2", "unpack it with bunzip2"},
    {"\x28\xb5\x2f\xfd", {0}, NULL, "compressed with zstd", "unpack it with unzstd"},
    {"PK\3\4", {"xl/"}, NULL, "an Excel workbook", "save the sheet as CSV"},
    {"PK\3\4", {"opendocument.spreadsheet"}, NULL, "an OpenDocument spreadsheet",
     "save the sheet as CSV"},
    {"PK\3\4", {0}, NULL, "a zip archive", UNPACK},
    {NULL, {0}, is_tar, "a tar archive", UNPACK},
    {"\xd0\xcf\x11\xe0", {0}, NULL, "an Excel workbook or another Office file",
     "save the sheet as CSV"},
    {"\x89PNG", {0}, NULL, "a picture", "give the text that it shows"},
    {"%PDF-", {0}, NULL, "a PDF document", "give the file that it was made from"},
    {"%!PS-Adobe", {"hp2ps"}, NULL, "a chart of hp2ps", "give the .hp file that it was made from"},
    {"X_RANGE ", {"Y_RANGE "}, NULL, "the .aux file of hp2ps", "give the .hp file beside it"},
    {"Tix [", {0}, NULL, "a coverage file of hpc (.tix)", "'hpc report' reads it"},

    {"<", {"name=\"generator\" content=\"ghc-perf\""}, NULL, "a page that ghc-perf wrote",
     SAVE_RESULTS},
    {"<", {"<title>criterion"}, NULL, "criterion's HTML report",
     "run the benchmarks with --json FILE or --csv FILE"},
    {"<", {" - Heap Profile</title>"}, NULL, "a page of eventlog2html",
     "give the eventlog or the .hp file that it was made from"},
    {"<", {"<svg", "Flame"}, NULL, "a flame graph",
     "give the .prof file that it was made from, or " TAKE_A_PROFILE},

    {"# callgrind format", {0}, NULL, "the output of callgrind", COUNT_WITH_US},
    {"version: 1", {"creator: callgrind"}, NULL, "the output of callgrind", COUNT_WITH_US},
    {"desc: ", {"time_unit: "}, NULL, "the output of massif",
     "'ghc-perf heap -o FILE PROGRAM' profiles the Haskell heap"},
    {"desc: ", {"\nevents: "}, NULL, "the output of cachegrind", COUNT_WITH_US},
    {"cmd: ", {"\nevents: "}, NULL, "the output of cachegrind", COUNT_WITH_US},
    {"#", {"# Samples: ", " of event"}, NULL, "the output of perf report", TAKE_A_PROFILE},
    {"benchmark,metric,file,base,new,", {0}, NULL, "a comparison of ghc-perf (--format csv)",
     SAVE_RESULTS},
};

/* A file with these signs may still be one that a reader takes, or hold a report that it finds. */
static const struct kind likely_kinds[] = {
    {"{", {"\"context\"", "\"num_cpus\""}, NULL, "the JSON of Google Benchmark",
     "a program's own figures can be saved with 'ghc-perf run --metrics'"},
    {"{", {"https://www.speedscope.app/"}, NULL, "a profile for speedscope", SAVE_RESULTS},
    {"{", {"\"base_file\":"}, NULL, "a comparison of ghc-perf (--format json)", SAVE_RESULTS},
    {"{", {"\"benchmarks\":", "\"partial\":"}, NULL, "a summary of ghc-perf (--format json)", SAVE_RESULTS},
    {"{", {"\"summary\":", "\"findings\":"}, NULL, "an explanation of ghc-perf (--format json)",
     SAVE_RESULTS},
    {"{", {"\"flags\":", "\"change\":"}, NULL, "a report of ghc-perf tune (--format json)",
     "measure the program with the flags that it gives"},
    {"{", {"\"commits\":", "\"subject\":"}, NULL, "a report of ghc-perf history (--format json)",
     "'ghc-perf compare' takes the commits themselves"},
    {"[", {"\"commitid\":", "\"result_value\":"}, NULL, "an export for Codespeed", SAVE_RESULTS},
    {"#!/", {0}, NULL, "a script", "to measure it, use 'ghc-perf run -o FILE PROGRAM'"},
    {"<", {"<html"}, NULL, "a web page",
     "give the file that it shows or was made from; a site may offer that as 'raw'"},
    {NULL, {"ALLOC_HEAP_ctr"}, NULL, "a ticky-ticky report",
     "'ghc-perf profile --on allocation -o FILE PROGRAM' shows what allocates"},
    {NULL, {"Entries", "Non-void Arguments"}, NULL, "a ticky-ticky report",
     "'ghc-perf profile --on allocation -o FILE PROGRAM' shows what allocates"},
    {NULL, {"== I   refs:"}, NULL, "the summary of cachegrind or callgrind",
     COUNT_WITH_US},
    {NULL, {"Time (mean "}, NULL, "the report of hyperfine", "run it with --export-json FILE"},
    {NULL, {"| Command | Mean ["}, NULL, "hyperfine's Markdown", "run it with --export-json FILE"},
    {NULL, {"benchmarking ", "std dev "}, NULL, "the report of criterion",
     "run the benchmarks with --json FILE or --csv FILE"},
    {NULL, {0}, is_perf_script, "the output of perf script", TAKE_A_PROFILE},
    {NULL, {0}, is_folded, "a list of folded stacks", SAVE_RESULTS},
    {NULL, {0}, is_gipeda, "an export for gipeda", SAVE_RESULTS},
};
// clang-format on

static bool is_of_kind(struct span head, const struct kind *kind)
{
    if (kind->start && !span_starts(head, kind->start))
        return false;
    for (size_t i = 0; i < COUNT_OF(kind->marks); i++)
        if (kind->marks[i] && !span_find(head, kind->marks[i]))
            return false;
    return !kind->test || kind->test(head);
}

/* A label may hold any text, so results in our own encodings can look like anything. */
static bool starts_as_results(struct span text)
{
    return span_starts(text, "[[") || span_starts(text, "[\n[") ||
           (starts_with_figure(text, '\t', "") && !memchr(text.data, '\0', text.length));
}

/* The first of the COUNT KINDS that fits names the file. */
static struct error *name_file(const struct source_file *source, const struct kind *kinds,
                               size_t count)
{
    struct span head = span_head(span_trim(source->text), HEAD_SIZE);
    for (size_t i = 0; i < count; i++)
        if (is_of_kind(head, &kinds[i]))
            return error_new("%s is %s, which is not read; %s", source->path, kinds[i].name,
                             kinds[i].advice);
    return NULL;
}

struct error *unmistakable_file_error(const struct source_file *source)
{
    if (starts_as_results(source->text))
        return NULL;
    return name_file(source, unmistakable_kinds, COUNT_OF(unmistakable_kinds));
}

struct error *likely_file_error(const struct source_file *source)
{
    return name_file(source, likely_kinds, COUNT_OF(likely_kinds));
}

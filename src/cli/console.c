#include "cli/console.h"

#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/style.h"

static bool progress_shown;

static bool is_capable_terminal(int fd)
{
    const char *terminal = getenv("TERM");
    return isatty(fd) && !(terminal && equal(terminal, "dumb"));
}

bool console_has_colour(int fd)
{
    const char *no_colour = getenv("NO_COLOR");
    return is_capable_terminal(fd) && !(no_colour && *no_colour);
}

void console_clear_progress(void)
{
    if (progress_shown)
        signals_write(STDERR_FILENO, span_of("\033[K"));
    progress_shown = false;
}

/* A message is one line, however long, so that it can be searched for. */
static void tell(enum tone tone, const char *kind, const char *message)
{
    struct style style = {.colour = console_has_colour(STDERR_FILENO)};
    AUTO_STRBUF(line);
    strbuf_puts(&line, "ghc-perf: ");
    style_text(&line, &style, tone, kind);
    style_text(&line, &style, TONE_PLAIN, message);
    strbuf_putc(&line, '\n');
    console_clear_progress();
    signals_write(STDERR_FILENO, strbuf_span(&line));
}

static void warn(void *data, const char *message)
{
    tell(TONE_WARNING, "warning: ", message);
}

const struct warner console_warner = {.warn = warn};

static void warn_once(void *seen, const char *message)
{
    if (interner_add_new(seen, message))
        warn(NULL, message);
}

struct warner console_warner_once(struct interner *seen)
{
    return (struct warner){.warn = warn_once, .data = seen};
}

void console_pass_on(struct span text)
{
    console_clear_progress();
    signals_write(STDERR_FILENO, text);
}

void console_error(const char *message)
{
    tell(TONE_BAD, "error: ", message);
}

void console_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *message = xvasprintf(format, args);
    va_end(args);
    tell(TONE_PLAIN, "", message);
}

struct error *console_print(const struct strbuf *report)
{
    console_clear_progress();
    if (!fd_write_all(STDOUT_FILENO, strbuf_span(report)))
        return error_errno("cannot write the report");
    return NULL;
}

void console_progress(bool shared, const char *format, ...)
{
    static double last;
    double now = clock_seconds();
    if (shared && last == 0)
        last = now;
    if (now - last < (shared ? 1.0 : 0.05) || !is_capable_terminal(STDERR_FILENO))
        return;
    last = now;
    va_list args;
    va_start(args, format);
    AUTO_FREE char *message = xvasprintf(format, args);
    va_end(args);
    if (shared) {
        tell(TONE_PLAIN, "", message);
        return;
    }
    /* The cursor goes back to where it was, so clearing never erases what the program wrote. */
    AUTO_STRBUF(line);
    strbuf_puts(&line, "\0337\033[K");
    text_printable(&line, span_head(span_of(message), SCREEN_WIDTH - 1));
    strbuf_puts(&line, "\0338");
    progress_shown = signals_write(STDERR_FILENO, strbuf_span(&line));
}

static void narrate(void *unused, const char *message)
{
    console_say("%s", message);
}

const struct warner console_narrator = {.warn = narrate};

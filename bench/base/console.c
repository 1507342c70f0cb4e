#include "base/console.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool is_bar_shown, is_holding;
static struct texts held;

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* Asked each time, as a job moves between foreground and background. */
static bool can_redraw(void)
{
    const char *terminal = or_empty(getenv("TERM"));
    return isatty(STDERR_FILENO) && *terminal && !same_text(terminal, "dumb") &&
           !is_in_background();
}

/* Under `stty tostop`. */
static bool would_writing_stop_job(void)
{
    struct termios settings;
    return is_in_background() && tcgetattr(STDERR_FILENO, &settings) == 0 &&
           (settings.c_lflag & TOSTOP);
}

static size_t terminal_columns(void)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        return size.ws_col;
    long columns = strtol(or_empty(getenv("COLUMNS")), NULL, 10);
    return columns > 0 && columns <= UINT16_MAX ? (size_t)columns : 80;
}

/* In ASCII, for any locale. The last column stays empty: a line that wraps cannot be erased. */
static void draw_bar(size_t done, size_t total, const char *activity)
{
    enum { WIDEST = 24, NARROWEST = 5, FRAME = sizeof "[] " - 1 };
    size_t room = terminal_columns() - 1;
    const char *line = format_text("%zu/%zu %.36s", done + 1, total, ascii_only(activity));
    if (room >= strlen(line) + FRAME + NARROWEST) {
        size_t width = min_size(WIDEST, room - strlen(line) - FRAME);
        char bar[WIDEST + 1] = {0};
        for (size_t i = 0; i < width; i++)
            bar[i] = i < done * width / total ? '#' : '.';
        line = format_text("[%s] %s", bar, line);
    }
    fprintf(stderr, ERASE_LINE "%.*s", (int)room, line);
}

void progress_show(size_t done, size_t total, const char *activity)
{
    is_bar_shown = can_redraw();
    if (is_bar_shown)
        draw_bar(done, total, activity);
    else if (!is_holding && (done == 0 || done * 10 / total != (done - 1) * 10 / total) &&
             !would_writing_stop_job())
        fprintf(stderr, "[%zu/%zu] %s\n", done + 1, total, activity);
}

void progress_end(void)
{
    if (is_bar_shown && can_redraw())
        fputs(ERASE_LINE, stderr);
    is_bar_shown = false;
}

void print_message(const char *text)
{
    if (is_holding) {
        APPEND(held, text);
        return;
    }
    progress_end();
    fprintf(stderr, "%s\n", text);
}

void print_warning(const char *text)
{
    print_message(format_text("evacbench: warning: %s", text));
}

void hold_messages(void)
{
    is_holding = true;
}

void release_messages(void)
{
    is_holding = false;
    FOR_EACH_VALUE (text, held)
        print_message(text);
    held.count = 0;
}

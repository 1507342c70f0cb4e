#include "base/console.h"

#include <unistd.h>

void progress_show(size_t done, size_t total, const char *activity)
{
    enum { WIDTH = 24 };
    if (!isatty(STDERR_FILENO)) {
        if (done == 0 || done * 10 / total != (done - 1) * 10 / total)
            fprintf(stderr, "[%zu/%zu] %s\n", done + 1, total, activity);
        return;
    }
    char bar[WIDTH + 1] = {0};
    for (size_t i = 0; i < WIDTH; i++)
        bar[i] = i < done * WIDTH / total ? '#' : '.';
    fprintf(stderr, "\r\033[K[%s] %zu/%zu %.36s", bar, done + 1, total, activity);
}

void progress_end(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void print_warning(const char *text)
{
    progress_end();
    fprintf(stderr, "evacbench: warning: %s\n", text);
}

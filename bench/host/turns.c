#include "host/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* Holds the socket's descriptor. Builds of different releases meet here, so it must not change. */
#define SOCKET_VARIABLE "EVACBENCH_TURNS"

void yield_turn(void)
{
    const char *descriptor = getenv(SOCKET_VARIABLE);
    if (!descriptor)
        return;
    int end = (int)strtol(descriptor, NULL, 10);
    char turn = 0;
    if (send(end, &turn, 1, MSG_NOSIGNAL) == 1)
        while (recv(end, &turn, 1, 0) < 0 && errno == EINTR)
            continue;
}

static bool start_with_socket(struct turn_taker *taker, int end, pid_t *pid)
{
    fcntl(end, F_SETFD, 0);
    require_memory(setenv(SOCKET_VARIABLE, format_text("%d", end), true) == 0);
    taker->outcome = start_child(&taker->child, pid, &taker->error);
    unsetenv(SOCKET_VARIABLE);
    fcntl(end, F_SETFD, FD_CLOEXEC);
    return taker->outcome == CHILD_SUCCEEDED;
}

/* False if the program at the far end ended without yielding, or this one was interrupted. */
static bool await_yield(int end)
{
    char turn;
    return poll(&(struct pollfd){.fd = end, .events = POLLIN}, 1, -1) == 1 &&
           recv(end, &turn, 1, 0) == 1;
}

/*
 * A program yields as it starts. The first one's yield starts the second, whose own yield then lets
 * the first go on. Closing an end of the socket lets the far program run to its end.
 */
void run_in_turns(struct turn_taker *first, struct turn_taker *second)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_format(&first->error, "cannot make a socket: %s", strerror(errno));
        second->error = first->error;
        first->outcome = second->outcome = CHILD_FAILED;
        return;
    }
    pid_t first_pid, second_pid;
    bool has_started = start_with_socket(first, ends[0], &first_pid);
    close(ends[0]);
    bool is_waiting = has_started && await_yield(ends[1]);
    if (has_started && !is_waiting)
        first->outcome = finish_child(&first->child, first_pid, &first->error);

    if (start_with_socket(second, ends[1], &second_pid))
        second->outcome = finish_child(&second->child, second_pid, &second->error);
    close(ends[1]);
    if (is_waiting)
        first->outcome = finish_child(&first->child, first_pid, &first->error);
}

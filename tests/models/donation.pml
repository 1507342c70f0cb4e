/*
 * core/work/donation.c and its futex, driven as by drain() in the tuned engine.
 * No task is lost or doubled, no worker leaves early or sleeps for good, and a worker that
 * donation_is_alone() has every task.
 *
 * A stack or a batch is only its size. Any task may make more, without end, so one search covers
 * phases of every length. Workers 0 and 1 share a node.
 */
#include "threads.inc"

#define LIVE_TASKS 4 /* enough for two donors to race, or for one to feed twice */
#ifndef FAN_OUT
#define FAN_OUT 1 /* with the C's 4, none of three workers would have to pass on the end */
#endif
#define EVERYONE (bit_of(WORKERS) - 1)
#define NOBODY WORKERS
#define POISON 99 /* the count of a batch that is unwritten or already taken */

mtype = { MAILBOX_EMPTY, MAILBOX_SLEEPING, MAILBOX_FULL, MAILBOX_CLOSED };

typedef Mailbox {
    mtype state = MAILBOX_CLOSED; /* as the phase before left it */
    byte sender = NOBODY;
    byte count = POISON;
    bool in_futex /* the kernel's */
};

Mailbox mailboxes[WORKERS];
byte idle_count;
byte idle_bits;

byte unfinished = WORKERS; /* not in the C; each worker starts with a task */

#define donation_is_wanted (idle_count > 0)
#ifdef BREAK_RECEIVER_UNCOUNTS
#define donation_is_alone false /* or it would fail first, and hide the early end */
#else
#define donation_is_alone (idle_count == WORKERS - 1)
#endif
#define ctz(bits) ((bits) & 1 -> 0 : ((bits) & 2 -> 1 : 2))
#define later(bits) ((bits) & ~(bit_of(me) - 1))

inline futex_wait()
{
    if
#ifdef BREAK_FUTEX_IGNORES_WORD
    :: mailboxes[me].in_futex = true;
#else
    :: mailboxes[me].in_futex = mailboxes[me].state == MAILBOX_SLEEPING;
#endif
        !mailboxes[me].in_futex
    :: true /* it may return early; see threads.inc */
    fi
}

inline futex_wake_all(target)
{
    mailboxes[target].in_futex = false
}

inline claim_idle(members)
{
    idle = idle_bits & members;
    do
    :: idle ->
        atomic {
            receiver = (later(idle) -> ctz(later(idle)) : ctz(idle));
#ifndef BREAK_CLAIM_UNCHECKED
            idle = idle_bits & members;
#endif
            idle_bits = idle_bits & ~bit_of(receiver)
        };
        if
        :: idle & bit_of(receiver) -> idle = 0; break
        :: else
        fi
    :: else -> receiver = NOBODY; break
    od
}

inline post(target, news)
{
    atomic {
        was_asleep = mailboxes[target].state == MAILBOX_SLEEPING;
        mailboxes[target].state = news
    };
    if
    :: was_asleep -> futex_wake_all(target)
    :: else
    fi
}

inline give_batch()
{
    given = stack_size / 2;
    if
    :: given == 0
    :: else ->
        claim_idle(node_members);
        if
        :: receiver == NOBODY -> claim_idle(EVERYONE)
        :: else
        fi;
        if
        :: receiver == NOBODY -> given = 0
        :: else ->
#ifndef BREAK_RECEIVER_UNCOUNTS
            idle_count--;
#endif
            stack_size = stack_size - given;
#ifdef BREAK_POST_BEFORE_FILL
            post(receiver, MAILBOX_FULL);
#endif
            mailboxes[receiver].count = given;
            mailboxes[receiver].sender = me;
#ifndef BREAK_POST_BEFORE_FILL
            post(receiver, MAILBOX_FULL)
#endif
        fi;
        receiver = 0
    fi
}

inline donation_give()
{
    given = 1;
    do
    :: given > 0 && donation_is_wanted -> give_batch()
    :: else -> given = 0; break
    od
}

inline go_idle()
{
#ifndef BREAK_EMPTY_LATE
    mailboxes[me].state = MAILBOX_EMPTY;
#endif
    atomic { idle_count++; is_last = idle_count == WORKERS };
    if
    :: !is_last -> idle_bits = idle_bits | bit_of(me)
    :: else
    fi;
#ifdef BREAK_EMPTY_LATE
    mailboxes[me].state = MAILBOX_EMPTY
#endif
}

inline wait_for_post()
{
    do
    :: state = mailboxes[me].state;
        if
        :: state == MAILBOX_FULL || state == MAILBOX_CLOSED -> break
        :: state == MAILBOX_SLEEPING -> futex_wait()
        :: state == MAILBOX_EMPTY /* cpu_relax() */
        :: state == MAILBOX_EMPTY ->
#ifdef BREAK_NO_RECHECK
            mailboxes[me].state = MAILBOX_SLEEPING
#else
            atomic {
                if
                :: mailboxes[me].state == MAILBOX_EMPTY -> mailboxes[me].state = MAILBOX_SLEEPING
                :: else
                fi
            }
#endif
        fi
    od
}

#define rank ((me + WORKERS - root) % WORKERS)

inline broadcast_termination()
{
    child = FAN_OUT * rank + 1;
    do
    :: child <= FAN_OUT * (rank + 1) && child < WORKERS ->
#ifndef BREAK_ROOT_UNNAMED
        mailboxes[(root + child) % WORKERS].sender = root;
#endif
        post((root + child) % WORKERS, MAILBOX_CLOSED);
        child++
    :: else -> break
    od
}

inline donation_await()
{
    go_idle();
    if
    :: !is_last -> wait_for_post(); has_batch = state == MAILBOX_FULL
    :: else -> has_batch = false
    fi;
    if
    :: has_batch ->
#ifdef BREAK_RECEIVER_UNCOUNTS
        idle_count--;
#endif
        atomic {
            stack_size = mailboxes[me].count;
            mailboxes[me].count = POISON;
            mailboxes[me].sender = NOBODY
        }
    :: else ->
        assert(unfinished == 0);
        root = (is_last -> me : mailboxes[me].sender);
        broadcast_termination()
    fi
}

inline run_task()
{
    atomic {
        assert(unfinished >= stack_size);
        assert(!is_alone || unfinished == stack_size);
        is_alone = false;
        if
        :: stack_size--; unfinished--
        :: unfinished < LIVE_TASKS -> stack_size++; unfinished++
        fi
    }
}

inline drain()
{
    do
    :: stack_size > 0 ->
#ifdef BREAK_ALONE_BEFORE_FEED
        is_alone = donation_is_alone;
#endif
        if
        :: donation_give()
        :: true /* a worker polls only now and then */
        fi;
#ifndef BREAK_ALONE_BEFORE_FEED
        is_alone = donation_is_alone;
#endif
        run_task()
    :: else -> break
    od
}

active [WORKERS] proctype worker()
{
    byte stack_size = 1, given, idle, receiver, root, child;
    byte node_members = (me < 2 -> bit_of(0) | bit_of(1) : bit_of(2));
    mtype state;
    bool was_asleep, is_alone, is_last, has_batch = true;
    do
    :: has_batch -> drain(); donation_await()
    :: else -> break
    od
}

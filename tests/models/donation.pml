/*
 * core/work/donation.c, its idle_tree.c and its futex, driven as by drain() in the tuned engine.
 * No task is lost or doubled, no worker leaves early or sleeps for good, and a worker that
 * donation_is_alone() has every task. The hints are right once every flip has landed.
 *
 * A stack or a batch is only its size. Any task may make more, without end, so one search covers
 * phases of every length. Workers 0 and 1 share a leaf, and worker 2 has its own.
 */
#include "threads.inc"

#define LIVE_TASKS 4 /* enough for two donors to race */
#ifndef FAN_OUT
#define FAN_OUT 1 /* with the C's 4, none of three workers would have to pass on the end */
#endif
#define ROOT 2 /* groups 0 and 1 are the leaves */
#define leaf_of(worker) ((worker) / 2)
#define ADVERTISED bit_of(WORKERS)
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
byte busy[ROOT + 1] = { 2, 1, 2 };
byte waiting[ROOT + 1]; /* a leaf's bits go by worker number */
byte same_version;      /* a bit for each reader whose leaf has had no increment since it read */

byte unfinished = WORKERS; /* not in the C; each worker starts with a task */
byte exited;               /* not in the C */

#define ctz(bits) ((bits) & 1 -> 0 : ((bits) & 2 -> 1 : 2))
#define later(bits) ((bits) & ~(bit_of(me) - 1))
#define hint_for(leaf) (waiting[leaf] & ADVERTISED -> bit_of(leaf) : 0)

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

inline flip_hints_above(leaf)
{
#ifdef BREAK_HINTS_SET_AND_CLEARED
    waiting[ROOT] = (ends_advertising -> waiting[ROOT] & ~bit_of(leaf) : waiting[ROOT] | bit_of(leaf))
#else
    waiting[ROOT] = waiting[ROOT] ^ bit_of(leaf)
#endif
}

/* Here and below, a CAS loop is one step: its failed rounds change nothing. */
inline idle_tree_advertise()
{
    if
    :: atomic {
            (waiting[leaf_of(me)] & (bit_of(me) | ADVERTISED)) == bit_of(me) ->
            waiting[leaf_of(me)] = waiting[leaf_of(me)] | ADVERTISED
        };
        flip_hints_above(leaf_of(me))
    :: (waiting[leaf_of(me)] & (bit_of(me) | ADVERTISED)) != bit_of(me)
    fi
}

inline idle_tree_enter()
{
    waiting[leaf_of(me)] = waiting[leaf_of(me)] | bit_of(me);
    atomic { busy[leaf_of(me)]--; is_last = busy[leaf_of(me)] == 0 };
    if
    :: is_last ->
        idle_tree_advertise();
        atomic { assert(busy[ROOT] > 0); busy[ROOT]--; is_last = busy[ROOT] == 0 }
    :: else
    fi
}

inline claim_in_leaf(leaf)
{
#ifdef BREAK_CLAIM_UNCHECKED
    idle = waiting[leaf] & ~ADVERTISED;
#endif
    d_step {
#ifndef BREAK_CLAIM_UNCHECKED
        idle = waiting[leaf] & ~ADVERTISED;
#endif
        receiver = (idle -> (later(idle) -> ctz(later(idle)) : ctz(idle)) : NOBODY);
        waiting[leaf] = (idle -> waiting[leaf] & ~bit_of(receiver) : waiting[leaf]);
        ends_advertising = waiting[leaf] == ADVERTISED;
        waiting[leaf] = (ends_advertising -> 0 : waiting[leaf]);
        idle = 0
    };
    if
    :: ends_advertising -> atomic { flip_hints_above(leaf); ends_advertising = false }
    :: else
    fi
}

inline count_as_busy(leaf)
{
    d_step {
        was_idle = busy[leaf] == 0;
        busy[leaf]++;
#ifndef BREAK_NO_VERSION
        same_version = (leaf == 0 -> same_version & bit_of(2) : same_version & ~bit_of(2))
#endif
    };
    atomic {
#ifndef BREAK_ROOT_UNCOUNTED
        busy[ROOT] = busy[ROOT] + was_idle;
#endif
        was_idle = false
    }
}

inline idle_tree_claim()
{
    claim_in_leaf(leaf_of(me));
    if
    :: receiver == NOBODY && waiting[ROOT] & bit_of(1 - leaf_of(me)) ->
        claim_in_leaf(1 - leaf_of(me))
    :: else
    fi
}

inline idle_tree_is_alone()
{
    if
    :: atomic { busy[leaf_of(me)] == 1 -> same_version = same_version | bit_of(me) };
        is_alone = busy[ROOT] == 1;
        atomic {
            is_alone = is_alone && busy[leaf_of(me)] == 1 && same_version & bit_of(me);
            same_version = same_version & ~bit_of(me)
        }
    :: busy[leaf_of(me)] != 1
    fi
}

inline post(target, news)
{
    atomic {
        was_asleep = mailboxes[target].state == MAILBOX_SLEEPING;
        mailboxes[target].state = news
    };
    if
    :: was_asleep -> atomic { futex_wake_all(target); was_asleep = false }
    :: else
    fi
}

inline give_batch()
{
    stack_size = stack_size - given;
#ifdef BREAK_POST_BEFORE_FILL
    post(receiver, MAILBOX_FULL);
#endif
    mailboxes[receiver].count = given;
    mailboxes[receiver].sender = me;
#ifndef BREAK_POST_BEFORE_FILL
    post(receiver, MAILBOX_FULL)
#endif
}

/* Half of so few tasks is one batch. donation_is_wanted() only skips claims, as drain() may too. */
inline donation_give()
{
    given = stack_size / 2;
    if
    :: given == 0
    :: else ->
        idle_tree_claim();
        if
        :: receiver == NOBODY
        :: else ->
#ifndef BREAK_RECEIVER_UNCOUNTS
            count_as_busy(leaf_of(receiver));
#endif
            give_batch()
        fi;
        atomic { receiver = 0; given = 0 }
    fi
}

inline go_idle()
{
#ifndef BREAK_EMPTY_LATE
    mailboxes[me].state = MAILBOX_EMPTY;
#endif
    idle_tree_enter();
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
        :: state == MAILBOX_EMPTY -> idle_tree_advertise()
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
        count_as_busy(leaf_of(me));
#endif
        atomic {
            state = 0;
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
        idle_tree_is_alone();
#endif
        if
        :: donation_give()
        :: true /* a worker polls only now and then */
        fi;
/* Under the last two, a wrong answer would come first, and hide the early end. */
#if !defined(BREAK_ALONE_BEFORE_FEED) && !defined(BREAK_RECEIVER_UNCOUNTS) && \
    !defined(BREAK_ROOT_UNCOUNTED)
        idle_tree_is_alone();
#endif
        run_task()
    :: else -> break
    od
}

active [WORKERS] proctype worker()
{
    byte stack_size = 1, given, idle, receiver, root, child;
    mtype state;
    bool was_asleep, was_idle, ends_advertising, is_alone, is_last, has_batch = true;
    do
    :: has_batch -> drain(); donation_await()
    :: else -> break
    od;
    atomic {
        exited++;
        assert(exited < WORKERS || waiting[ROOT] == (hint_for(0) | hint_for(1)))
    }
}

/*
 * core/work/deque.[ch]: an owner that pushes and pops in any order, and two thieves.
 * Every task is taken exactly once, and a pop that fails leaves none behind.
 *
 * The owner's stores pass through a first-in, first-out buffer, as on x86, which a seq_cst store
 * drains. Thieves write only by CAS, so they need none.
 * Locals are zeroed once they are spent, which keeps the search small.
 */
#define CELLS 4
#define MASK (CELLS - 1)
#define TASKS 5 /* enough to go round the ring and reuse a cell while a thief stands still */
#define THIEVES 2
#define NULL 0

/* `cells`, then `bottom`: as thieves see them. */
#define BOTTOM CELLS
byte memory[CELLS + 1];
chan store_buffer = [2 * (CELLS - 2)] of { byte, byte }; /* a ringful of pushes */

byte deque_age;
byte untaken; /* not in the C: a bit for each task */

#define bit_of(task) (1 << (task))
#define age_top(age) ((age) & MASK)
#define distance(bottom, top) (((bottom) - (top)) & MASK)
#define deque_span(bottom, top) (distance(bottom, top) == MASK -> 0 : distance(bottom, top))

#ifdef BREAK_NO_TAG
#define age_retagged(age, top) (top)
#else
#define age_retagged(age, top) (((age) / CELLS + 1) * CELLS + (top))
#endif

#ifdef BREAK_NO_TAG_ON_WRAP
#define age_wrapped(age) ((age) - MASK)
#else
#define age_wrapped(age) age_retagged(age, 0)
#endif

inline store(place, value)
{
    atomic { store_buffer ! place, value; owners_view[place] = value }
}

inline store_seq_cst(place, value)
{
    atomic { empty(store_buffer); memory[place] = value; owners_view[place] = value }
}

inline take(task)
{
    assert(untaken & bit_of(task));
    untaken = untaken & ~bit_of(task)
}

inline deque_push_owner()
{
    bottom = owners_view[BOTTOM];
    if
    :: deque_span(bottom, known_top) >= MASK - 1 -> known_top = age_top(deque_age)
    :: else
    fi;
    if
    :: deque_span(bottom, known_top) >= MASK - 1
    :: else ->
        atomic { pushed++; untaken = untaken | bit_of(pushed) };
#ifdef BREAK_PUBLISH_FIRST
        store(BOTTOM, (bottom + 1) & MASK);
        store(bottom, pushed)
#else
        store(bottom, pushed);
        store(BOTTOM, (bottom + 1) & MASK)
#endif
    fi
}

inline deque_win_last_owner()
{
    if
    :: age_top(age) == bottom ->
        atomic {
            if
#ifdef BREAK_LAST_WITHOUT_CAS
            :: true ->
#else
            :: deque_age == age ->
#endif
                deque_age = age_retagged(age, bottom); won = true
            :: else -> age = deque_age
            fi
        }
    :: else
    fi;
#ifndef BREAK_TOP_LEFT_AHEAD
    if
    :: !won -> deque_age = age_retagged(age, bottom)
    :: else
    fi
#endif
}

/* With `keep` at 0. A larger one only declines more often. */
inline deque_pop_owner()
{
    if
    :: deque_span(owners_view[BOTTOM], age_top(deque_age)) == 0 /* deque_size_hint() */
    :: else ->
        bottom = (owners_view[BOTTOM] - 1) & MASK;
        task = owners_view[bottom];
#ifdef BREAK_POP_WITHOUT_SEQ_CST
        store(BOTTOM, bottom);
#else
        store_seq_cst(BOTTOM, bottom);
#endif
        age = deque_age;
        if
        :: deque_span(bottom, age_top(age)) > 0 -> won = true
        :: else ->
#ifdef BREAK_POP_WITHOUT_SEQ_CST
            empty(store_buffer); /* the CAS or the store to `age` still drains it */
#endif
            deque_win_last_owner()
        fi
    fi
}

inline deque_steal()
{
#ifdef BREAK_BOTTOM_BEFORE_AGE
    bottom = memory[BOTTOM];
    age = deque_age;
#else
    age = deque_age;
    bottom = memory[BOTTOM];
#endif
    if
    :: deque_span(bottom, age_top(age)) == 0 -> age = 0; bottom = 0
    :: else ->
        bottom = 0;
        task = memory[age_top(age)];
        atomic {
            if
            :: deque_age == age ->
                deque_age = (age_top(age) == MASK -> age_wrapped(age) : age + 1);
                take(task)
            :: else
            fi;
            age = 0; task = NULL
        }
    fi
}

active proctype owner()
{
    byte owners_view[CELLS + 1]; /* `memory` with the buffered stores */
    byte known_top, pushed, bottom, age, task;
    bool won;
    do
    :: pushed < TASKS -> deque_push_owner()
    :: true -> /* unguarded, the pop's first `else` would yield to every possible push */
        deque_pop_owner();
        atomic {
            if
            :: won -> take(task)
            :: else -> assert(untaken == 0)
            fi;
            won = false; bottom = 0; age = 0; task = NULL
        }
    od
}

active [THIEVES] proctype thief()
{
    byte age, bottom, task;
    do
    :: deque_steal()
    od
}

active proctype flush_stores()
{
    byte place, value;
    do
    :: atomic { store_buffer ? place, value; memory[place] = value; place = 0; value = 0 }
    od
}

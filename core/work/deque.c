/* The deque's contended paths: stealing, and the owner's pop of the last task. */
#include "work/deque.h"

bool deque_win_last_owner(struct deque *deque, unsigned bottom, uint64_t age)
{
    uint64_t empty = age_retagged(age, bottom);
    /* Seq_cst: races the CAS in deque_steal(). */
    if (age_top(age) == bottom &&
        atomic_compare_exchange_strong_explicit(&deque->age, &age, empty, memory_order_seq_cst,
                                                memory_order_seq_cst))
        return true;
    /* A thief won and moved `top` past `bottom`. Seq_cst: pairs with the loads in deque_steal(). */
    atomic_store_explicit(&deque->age, age_retagged(age, bottom), memory_order_seq_cst);
    return false;
}

void *deque_steal(struct deque *deque)
{
    /* Seq_cst: pairs with the store and load in deque_pop_owner(). The load of `bottom` also
     * acquires the task, from the release in deque_push_owner(). */
    uint64_t age = atomic_load_explicit(&deque->age, memory_order_seq_cst);
    unsigned bottom = atomic_load_explicit(&deque->bottom, memory_order_seq_cst);
    if (deque_span(deque, bottom, age_top(age)) == 0)
        return NULL;

    /* Relaxed, with the store in deque_push_owner(): if that has reused the cell, `age` has changed
     * and the CAS fails. */
    void *task = atomic_load_explicit(&deque->cells[age_top(age)], memory_order_relaxed);
    uint64_t advanced = age_top(age) == deque->mask ? age_retagged(age, 0) : age + 1;
    /* Seq_cst: races other thieves and deque_win_last_owner(). */
    bool won = atomic_compare_exchange_strong_explicit(&deque->age, &age, advanced,
                                                       memory_order_seq_cst, memory_order_relaxed);
    return won ? task : NULL;
}

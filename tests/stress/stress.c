/*
 * The program behind scripts/stress. Each seed runs in a process of its own, so that a crash or a
 * hang is pinned on its seed, and a replay starts from the same state.
 */
#include "support/random_run.h"
#include "support/testing.h"

#include "platform/random.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two lanes, as a run is serial while it mutates and verifies. More would share the same CPUs. */
enum { LANES = 2, MAX_ENGINES = 8, MOST_USUAL_WORKERS = 64, PROGRESS_PAUSES = 10000 };

/* Larger graphs spend the time in the verifier, not in the pauses. */
enum { MOST_STEPS = 800 };

struct lane_of_runs {
    pid_t child; /* 0 when idle */
    struct run_recipe recipe;
    struct run_totals totals[MAX_ENGINES]; /* the child's to write, until it is waited for */
};

static size_t engine_count(void)
{
    size_t count = 1;
    while (count < MAX_ENGINES && engine_at(count))
        count++;
    return count;
}

/* Mostly small teams: they are quick, and their workers really run at the same time. */
static unsigned workers_for(uint64_t seed)
{
    static const unsigned most[] = {2, 3, 4, 4, 8, 8, 16, MOST_USUAL_WORKERS};
    struct random random = {mix_bits(~seed)};
    if (seed % 64 < 2)
        return seed % 64 == 0 ? 1 : MOST_USUAL_WORKERS;
    /* Past one word of a bitmap of workers, past two, and the limit. The periods are prime, so that
     * every engine gets its turn. */
    if (seed % 61 == 2)
        return 65;
    if (seed % 127 == 3)
        return 130;
    if (seed % 509 == 4)
        return MAX_WORKERS;
    return 2 + random_below(&random, most[random_below(&random, COUNT_OF(most))] - 1);
}

static void start(struct lane_of_runs *lane, uint64_t seed, unsigned pauses, unsigned patience)
{
    size_t engine = seed % engine_count();
    lane->recipe =
        (struct run_recipe){engine_at(engine), seed, pauses, MOST_STEPS, workers_for(seed)};
    pid_t child = fork();
    if (child < 0) {
        perror("stress: cannot fork");
        exit(1);
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(patience); /* the watchdog: nothing handles its signal */
        random_run(&lane->recipe, &lane->totals[engine]);
        exit(0);
    }
    lane->child = child;
}

static void report_failure(const struct run_recipe *recipe, int status, unsigned patience)
{
    fprintf(stderr, "\nFAILED: seed %" PRIu64 ", the %s engine on %u workers: ", recipe->seed,
            recipe->engine->name, recipe->workers);
    if (!WIFSIGNALED(status))
        fprintf(stderr, "exit status %d\n", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        fprintf(stderr, "it hangs, or needs more than STRESS_TIMEOUT, %u s\n", patience);
    else
        fprintf(stderr, "%s\n", strsignal(WTERMSIG(status)));
    fprintf(stderr, "Replay it, many times if it is a race, with: scripts/stress %u %" PRIu64 "\n",
            recipe->pauses, recipe->seed);
}

static void print_totals(const struct lane_of_runs *lanes)
{
    uint64_t all = 0;
    printf("%-14s%10s%10s%10s%10s%14s\n", "engine", "pauses", "mixed", "optional", "heap full",
           "most workers");
    for (size_t engine = 0; engine < engine_count(); engine++) {
        uint64_t young = 0, mixed = 0, optional = 0, failed = 0;
        size_t workers = 0;
        for (size_t i = 0; i < LANES; i++) {
            const struct run_totals *totals = &lanes[i].totals[engine];
            young += totals->pauses[PAUSE_YOUNG];
            mixed += totals->pauses[PAUSE_MIXED];
            optional += totals->optional_pauses;
            failed += totals->failed_pauses;
            workers = max_size(workers, totals->most_workers);
        }
        printf("%-14s%10" PRIu64 "%10" PRIu64 "%10" PRIu64 "%10" PRIu64 "%14zu\n",
               engine_at(engine)->name, young + mixed, mixed, optional, failed, workers);
        all += young + mixed;
    }
    printf("%" PRIu64 " pauses verified\n", all);
}

/* After a failure it starts no more runs, and waits for those under way. */
static bool run_all(struct lane_of_runs *lanes, uint64_t pauses, uint64_t seed, unsigned patience)
{
    bool passed = true;
    for (uint64_t started = 0, done = 0; done < (passed ? pauses : started);) {
        for (size_t i = 0; passed && i < LANES && started < pauses; i++) {
            if (lanes[i].child)
                continue;
            start(&lanes[i], seed++, min_size(PAUSES_PER_RUN, pauses - started), patience);
            started += lanes[i].recipe.pauses;
        }
        int status;
        pid_t child = wait(&status);
        if (child < 0) {
            perror("stress: cannot wait");
            return false;
        }
        for (struct lane_of_runs *lane = lanes; lane < lanes + LANES; lane++) {
            if (lane->child != child)
                continue;
            lane->child = 0;
            done += lane->recipe.pauses;
            passed &= status == 0;
            if (status != 0)
                report_failure(&lane->recipe, status, patience);
            else if (done % PROGRESS_PAUSES < lane->recipe.pauses)
                fprintf(stderr, "[%" PRIu64 "/%" PRIu64 "]\n", done, pauses);
        }
    }
    return passed;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: stress PAUSES FIRST_SEED TIMEOUT_SECONDS\n", stderr);
        return 2;
    }
    struct lane_of_runs *lanes = mmap(NULL, LANES * sizeof *lanes, PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (lanes == MAP_FAILED) {
        perror("stress: cannot map its tables");
        return 1;
    }
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* outside a test, cmocka would exit without its message */
    bool passed = run_all(lanes, strtoull(argv[1], NULL, 10), strtoull(argv[2], NULL, 10),
                          strtoul(argv[3], NULL, 10));
    print_totals(lanes);
    return !passed;
}

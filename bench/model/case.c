#include "model/case.h"

#include "base/parsed_files.h"

struct bench_case *case_create(const struct benchmark *benchmark, const struct params *params)
{
    struct bench_case *one_case = allocate_lasting(sizeof *one_case);
    one_case->benchmark = benchmark;
    one_case->params = *params;
    return one_case;
}

uint64_t case_memory_bytes(const struct bench_case *one_case, const struct topology *topology)
{
    return one_case->benchmark->memory_bytes(&one_case->params, topology) + parsed_files_bytes();
}

uint64_t forks_done(const struct bench_case *one_case)
{
    const struct samples *samples = &one_case->samples;
    return samples->count > 0 ? samples->items[samples->count - 1].fork + 1 : 0;
}

/* A binary search, as the samples are in order of fork. */
static size_t samples_before(const struct samples *samples, uint64_t fork)
{
    size_t low = 0, high = samples->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (samples->items[middle].fork < fork)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct samples fork_samples(const struct bench_case *one_case, uint64_t fork)
{
    const struct samples *all = &one_case->samples;
    size_t first = samples_before(all, fork), count = samples_before(all, fork + 1) - first;
    return (struct samples){.items = count > 0 ? &all->items[first] : NULL, .count = count};
}

void case_add_fork(struct bench_case *one_case, struct bench_case *measured)
{
    uint64_t fork = forks_done(one_case);
    FOR_EACH (sample, measured->samples) {
        sample->fork = fork;
        APPEND(one_case->samples, *sample);
    }
    free(measured->samples.items);
    measured->samples = (struct samples){0};

    FOR_EACH_VALUE (key, measured->warnings)
        texts_include(&one_case->warnings, key);
    FOR_EACH_VALUE (key, measured->estimated)
        texts_include(&one_case->estimated, key);
    one_case->coarse_times |= measured->coarse_times;
    if (measured->counters_unavailable)
        one_case->counters_unavailable = measured->counters_unavailable;
    if (fork == 0 || measured->verified != ANSWER_YES)
        one_case->verified = measured->verified;
    if (fork > 0)
        return;

    /* The case keeps these facts from its first fork only. */
    FOR_EACH (place, measured->workers)
        APPEND(one_case->workers, *place);
    one_case->memory = measured->memory;
    one_case->heap_checksum = measured->heap_checksum;
    one_case->dump = measured->dump;
    one_case->graph = measured->graph;
    one_case->young_work = measured->young_work;
    one_case->captured = measured->captured;
    one_case->tiles = measured->tiles;
    one_case->laid_out_afresh = measured->laid_out_afresh;
    one_case->functions = lasting_copy_of_functions(&measured->functions);
    one_case->jvm = measured->jvm;
    one_case->log_format = measured->log_format;
}

static int by_key(const void *left, const void *right)
{
    const struct param *a = left, *b = right;
    return strcmp(a->parameter->key, b->parameter->key);
}

/* Each value follows its length, so that no text can pass for two parameters. */
const char *case_identity(const struct bench_case *one_case, parameter_list ignored)
{
    struct params sorted = ignored ? without_implied(&one_case->params) : one_case->params;
    drop_params(&sorted, ignored);
    qsort(sorted.items, sorted.count, sizeof *sorted.items, by_key);
    AUTO_FREE struct texts words = {0};
    APPEND(words, one_case->benchmark->name);
    FOR_EACH (param, sorted) {
        const char *value = spell_value(param->parameter, param->value);
        APPEND(words, format_text("%s=%zu:%s", param->parameter->key, strlen(value), value));
    }
    return join_texts(&words, " ");
}

struct cases cases_of(const struct cases *cases, const struct benchmark *benchmark)
{
    struct cases chosen = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (one_case->benchmark == benchmark)
            APPEND(chosen, one_case);
    return chosen;
}

static struct cases cases_by_instrument(const struct cases *cases, bool wants_counted)
{
    struct cases chosen = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (is_counted(one_case) == wants_counted)
            APPEND(chosen, one_case);
    return chosen;
}

struct cases counted_cases(const struct cases *cases)
{
    return cases_by_instrument(cases, true);
}

struct cases timed_cases(const struct cases *cases)
{
    return cases_by_instrument(cases, false);
}

bool has_counted_case(const struct cases *cases)
{
    AUTO_FREE struct cases counted = counted_cases(cases);
    return counted.count > 0;
}

struct case_index index_cases(const struct cases *cases, parameter_list ignored)
{
    struct case_index index = {.ignored = ignored};
    FOR_EACH_VALUE (one_case, *cases) {
        size_t number = text_number(&index.identities, case_identity(one_case, ignored));
        if (number < index.cases.count)
            index.cases.items[number] = one_case;
        else
            APPEND(index.cases, one_case);
    }
    return index;
}

struct bench_case *find_case(const struct case_index *index, const struct bench_case *like)
{
    size_t number = find_text_number(&index->identities, case_identity(like, index->ignored));
    return number == SIZE_MAX ? NULL : index->cases.items[number];
}

void case_index_release(struct case_index *index)
{
    free(index->cases.items);
    text_numbering_release(&index->identities);
}

bool varies(const struct cases *cases, const struct parameter *parameter)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (!same_value(param_value(&one_case->params, parameter),
                        param_value(&cases->items[0]->params, parameter)))
            return true;
    return false;
}

struct params varying_parameters(const struct cases *cases)
{
    struct params all = {0}, varying = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        struct params chosen = without_implied(&one_case->params);
        FOR_EACH (param, chosen)
            set_param(&all, param->parameter, param->value);
    }
    FOR_EACH (param, all)
        if (varies(cases, param->parameter))
            set_param(&varying, param->parameter, AUTO_VALUE);
    return varying;
}

struct params varying_within(const struct cases *cases, const struct parameter *subject)
{
    struct params varying = {0};
    AUTO_FREE struct texts seen = {0};
    FOR_EACH_VALUE (first, *cases) {
        struct value value = param_value(&first->params, subject);
        size_t known = seen.count;
        if (texts_include(&seen, spell_value(subject, value)) < known)
            continue;
        AUTO_FREE struct cases alike = {0};
        FOR_EACH_VALUE (one_case, *cases)
            if (same_value(param_value(&one_case->params, subject), value))
                APPEND(alike, one_case);
        struct params own = varying_parameters(&alike);
        FOR_EACH (param, own)
            set_param(&varying, param->parameter, AUTO_VALUE);
    }
    return varying;
}

const char *describe_case(const struct bench_case *one_case, const struct params *naming,
                          parameter_list ignored)
{
    const char *text = "";
    FOR_EACH (usual, *naming) {
        const struct parameter *parameter = usual->parameter;
        struct value value = param_value(&one_case->params, parameter);
        if (is_auto(value) || same_value(value, usual->value) || is_listed(ignored, parameter))
            continue;
        bool is_shortened = parameter->is_path && !parameter->needs_whole_path;
        if (value.text && !parameter->needs_label)
            append_text(&text, ", ", "%s", is_shortened ? basename(value.text) : value.text);
        else
            append_text(&text, ", ", "%s=%s", option_name(parameter),
                        spell_value(parameter, value));
    }
    return text;
}

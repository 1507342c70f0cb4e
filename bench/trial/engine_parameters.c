#include "trial/engine_parameters.h"

#include "model/common_parameters.h"
#include "trial/release.h"

struct parameter victim_parameter = {.key = "victim"};
struct parameter array_tasks_parameter = {.key = "array_tasks"};
struct parameter plab_growth_parameter = {.key = "plab_growth"};
struct parameter class_metadata_parameter = {.key = "class_metadata"};
struct parameter scan_order_parameter = {.key = "scan_order"};
struct parameter marked_share_parameter = {.key = "marked_share"};
struct parameter kept_regions_parameter = {.key = "kept_regions"};
struct parameter cache_limit_parameter = {.key = "cache_limit"};
struct parameter packet_limit_parameter = {.key = "packet_limit"};

static struct parameter *const named_options[] = {
    &victim_parameter,         &array_tasks_parameter, &plab_growth_parameter,
    &class_metadata_parameter, &scan_order_parameter,  &marked_share_parameter,
    &kept_regions_parameter,   &cache_limit_parameter, &packet_limit_parameter,
};

struct engine_option {
    const struct parameter *parameter;
    const struct engine_type *engine;
    size_t index; /* into the engine's `settings` */
};

static VECTOR_OF(struct engine_option) all_options;

static const struct parameter *engine_companion_at(size_t index)
{
    if (index == 0)
        return &without_parameter;
    if (index <= all_options.count)
        return all_options.items[index - 1].parameter;
    return release_parameter_at(index - 1 - all_options.count);
}

static DEFINE_NAMES(engine_name_at, engine_at);
DEFINE_PARAMETER(engine, "what copies the objects", .choices = {.name_at = engine_name_at},
                 .companions = engine_companion_at, .is_contested = true);

/* The tactics of all engines, one engine after another. */
static struct name tactic_name_at(size_t index)
{
    for (size_t i = 0; engine_at(i); i++) {
        const struct engine_term *tactics = engine_at(i)->tactics;
        for (size_t t = 0; t < MAX_TACTICS && tactics[t].name; t++)
            if (index-- == 0)
                return (struct name){tactics[t].name, tactics[t].help};
    }
    return (struct name){0};
}

DEFINE_PARAMETER(without, "a tactic that the engine is to do without (auto: none)",
                 .choices = {.name_at = tactic_name_at}, .has_auto = true, .needs_label = true);

/* The terminators of work stealing, and then work donation, which detects termination itself. */
static struct name terminator_name_at(size_t index)
{
    const struct terminator_type *type = terminator_at(index);
    if (type)
        return (struct name){type->name, type->summary};
    if (terminator_at(index - 1))
        return (struct name){"sleeping", "idle workers sleep until they are handed work (tuned)"};
    return (struct name){0};
}

DEFINE_PARAMETER(terminator, "how idle workers agree that the work is done",
                 .choices = {.name_at = terminator_name_at}, .has_auto = true,
                 .is_contested = true);

/* `terms` is NULL for an option that takes a number. */
static struct choices choices_from(const struct engine_term *terms)
{
    size_t count = 0;
    while (terms && terms[count].name)
        count++;
    struct name *names = allocate_lasting((count + 1) * sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = (struct name){terms[i].name, terms[i].help};
    return (struct choices){.names = names};
}

static struct parameter *storage_for(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(named_options); i++)
        if (same_text(named_options[i]->key, key))
            return named_options[i];
    return allocate_lasting(sizeof(struct parameter));
}

static bool check_option_key(const struct engine_type *engine, const char *key,
                             struct evac_error *error)
{
    if (!*key || key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return FAIL(error, "the %s engine's option '%s' needs a key in snake_case", engine->name,
                    key);
    const struct parameter *existing = parameter_named(key);
    if (!existing)
        return true;
    const char *owner = "a parameter of evacbench";
    FOR_EACH (option, all_options)
        if (option->parameter == existing)
            owner = format_text("an option of the %s engine", option->engine->name);
    return FAIL(error, "the %s engine's option '%s' needs another key: --%s is already %s",
                engine->name, key, option_name(existing), owner);
}

static void register_option(const struct engine_type *engine, size_t index)
{
    const struct engine_setting *setting = &engine->settings[index];
    struct parameter *parameter = storage_for(setting->key);
    *parameter = (struct parameter){
        .key = setting->key,
        .summary = format_text("%s: %s", engine->name, or_empty(setting->help)),
        .choices = choices_from(setting->choices),
        .unit = setting->is_fraction ? UNIT_FRACTION : UNIT_COUNT,
        .min = setting->min,
        .max = setting->max,
        .has_auto = true,
    };
    register_parameter(parameter);
    APPEND(all_options, {parameter, engine, index});
}

bool register_engine_options(struct evac_error *error)
{
    const struct engine_type *engine;
    for (size_t i = 0; (engine = engine_at(i)); i++) {
        if (choice_index(engine_parameter.choices, engine->name) != i)
            return FAIL(error, "two engines are named '%s'", engine->name);
        for (size_t index = 0; index < MAX_SETTINGS && engine->settings[index].key; index++) {
            if (!check_option_key(engine, engine->settings[index].key, error))
                return false;
            register_option(engine, index);
        }
    }
    for (size_t i = 0; i < COUNT_OF(named_options); i++)
        if (parameter_named(named_options[i]->key) != named_options[i])
            return FAIL(error, "no engine has the option '%s', which a benchmark names",
                        named_options[i]->key);
    return true;
}

const struct engine_type *engine_of(const struct params *params)
{
    return engine_at(param_choice(params, &engine_parameter));
}

bool has_engine(const struct params *params)
{
    return has_param(params, &engine_parameter);
}

const struct terminator_type *terminator_of(const struct params *params)
{
    return terminator_at(param_choice(params, &terminator_parameter));
}

static unsigned tactics_off(const struct params *params)
{
    return engine_tactic_bit(engine_of(params), or_empty(param_text(params, &without_parameter)));
}

static void drop_other_engines_options(struct params *params, const struct engine_type *engine)
{
    FOR_EACH (option, all_options)
        if (option->engine != engine)
            DROP_PARAMS(params, option->parameter);
}

void drop_engine(struct params *params)
{
    for (size_t i = 0; engine_companion_at(i); i++)
        if (engine_companion_at(i) != &layout_parameter)
            DROP_PARAMS(params, engine_companion_at(i));
    DROP_PARAMS(params, &engine_parameter);
}

bool resolve_engine(struct params *params, struct evac_error *error)
{
    const struct engine_type *engine = engine_of(params);
    drop_other_engines_options(params, engine);
    if (tactics_off(params) == 0)
        DROP_PARAMS(params, &without_parameter);
    if (!engine->uses_terminator)
        DROP_PARAMS(params, &terminator_parameter);

    const struct terminator_type *terminator = terminator_of(params);
    if (has_param(params, &terminator_parameter) && (!terminator || terminator->announce))
        return FAIL(
            error,
            "--terminator: the %s engine steals work unannounced, which '%s' does not support",
            engine->name, param_text(params, &terminator_parameter));
    return true;
}

struct engine_options engine_options_for(const struct params *params)
{
    struct engine_options options = {.tactics_off = tactics_off(params),
                                     .terminator = terminator_of(params)};
    FOR_EACH (option, all_options) {
        struct value value = param_value(params, option->parameter);
        if (!is_auto(value))
            options.settings[option->index] =
                value.text ? (double)param_choice(params, option->parameter) : value.number;
    }
    return options;
}

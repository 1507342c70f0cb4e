#include "analysis/contender.h"

#include "base/console.h"
#include "base/process.h"
#include "model/summary.h"
#include "results/result_file.h"

#include <stdlib.h>
#include <unistd.h>

static enum child_outcome run_quietly(const struct contender *contender,
                                      const char *const *arguments, FILE *output,
                                      struct evac_error *error)
{
    struct child child = {.program = contender->program,
                          .arguments = arguments,
                          .output = output,
                          .errors = open_scratch_file()};
    enum child_outcome outcome = run_child(&child, error);
    char said[700] = {0};
    fread(said, 1, sizeof said - 1, child.errors);
    fclose(child.errors);
    const char *message = strstr(said, "evacbench: ");
    if (outcome != CHILD_SUCCEEDED)
        error_format(error, "%s: %s\n%s", contender->program, error->message,
                     message ? message : "");
    return outcome;
}

bool contender_open(struct contender *contender, const char *path, struct evac_error *error)
{
    bool is_here = !strchr(path, '/') && access(path, F_OK) == 0; /* else it is looked up in PATH */
    *contender = (struct contender){.program = format_text("%s%s", is_here ? "./" : "", path)};
    FILE *output = open_scratch_file();
    char version[16] = {0};
    bool ran = run_quietly(contender, (const char *[]){path, "--version", NULL}, output, error) ==
               CHILD_SUCCEEDED;
    fread(version, 1, strlen("evacbench "), output);
    fclose(output);
    return ran && (same_text(version, "evacbench ") ||
                   FAIL(error, "%s is not a build of evacbench", path));
}

void contender_release(struct contender *contender)
{
    free(contender->program);
    json_decref(contender->build);
}

/* To name a binding is to insist on it, which the user has not done by leaving the default. */
static bool is_unnamed_default(const char *key, const json_t *value, const json_t *given)
{
    const char *text = json_string_value(value);
    return !json_object_get(given, key) &&
           ((same_text(key, "memory") && same_text(text, "local")) ||
            (same_text(key, "placement") && same_text(text, "compact")));
}

static json_t *command_for(const json_t *planned, const json_t *given)
{
    json_t *words = json_pack("[ssOsss]", "evacbench", "run", json_object_get(planned, "benchmark"),
                              "--oversubscribe", "-o", "-");
    json_t *settings = json_copy(params_of(planned)), *value;
    json_object_update(settings, json_object_get(planned, "effort"));
    set_count(settings, "forks", 1);
    const char *key;
    json_object_foreach (settings, key, value) {
        char *spelled = spell_parameter(key, value);
        if (!is_unnamed_default(key, value, given))
            json_array_append_new(words, json_sprintf("--%s=%s", option_name(key).text, spelled));
        free(spelled);
    }
    json_decref(settings);
    return words;
}

static void absorb(json_t *measured, json_t *one_case, const json_t *reply, json_t *result)
{
    size_t i;
    json_t *value;
    json_array_foreach (json_object_get(one_case, "warnings"), i, value) {
        const char *key = or_empty(json_string_value(value));
        warn(result, measured, key, "%s",
             or_empty(get_text(json_object_get(reply, "warnings"), key)));
    }
    uint64_t fork = forks_done(measured);
    json_array_foreach (samples_of(one_case), i, value) {
        set_count(value, "fork", fork);
        json_array_append(array_member(measured, "samples"), value);
    }
    json_object_update_missing(measured, one_case);
}

enum exit_status contender_run_fork(struct contender *contender, json_t *measured,
                                    const json_t *given, json_t *result, struct evac_error *error)
{
    json_t *words = command_for(measured, given);
    const char **arguments = allocate(json_array_size(words) + 1, sizeof *arguments);
    for (size_t i = 0; i < json_array_size(words); i++)
        arguments[i] = json_string_value(json_array_get(words, i));
    FILE *output = open_scratch_file();
    enum child_outcome outcome = run_quietly(contender, arguments, output, error);
    json_t *reply = json_loadf(output, 0, NULL), *replied = index_cases(cases_in(reply), NULL);
    json_t *one_case = find_case(replied, measured, NULL);

    enum exit_status status = outcome == CHILD_REFUSED ? EXIT_USAGE : EXIT_FAILED;
    if (outcome == CHILD_SUCCEEDED && one_case) {
        absorb(measured, one_case, reply, result);
        if (!contender->build)
            contender->build = json_incref(json_object_get(reply, "build"));
        status = EXIT_DONE;
    } else if (outcome == CHILD_SUCCEEDED) {
        error_format(error, "%s ran the case with other parameters", contender->program);
        status = EXIT_USAGE;
    }
    json_decref(replied);
    json_decref(reply);
    json_decref(words);
    fclose(output);
    free(arguments);
    return status;
}

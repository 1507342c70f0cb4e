#include "analysis/trend/git.h"

#include "base/process.h"

/* Without any "-dirty"; NULL if it is no hash. So git never sees other text from a file. */
static const char *hash_of(const char *commit)
{
    enum { SHORTEST_HASH = 7 };
    size_t digits = strspn(commit, "0123456789abcdef");
    bool is_hash = digits >= SHORTEST_HASH && (!commit[digits] || commit[digits] == '-');
    return is_hash ? format_text("%.*s", (int)digits, commit) : NULL;
}

/* No lines if it fails. */
static struct texts ask_git(const char *const *arguments, FILE *input)
{
    AUTO_CLOSE FILE *output = open_scratch_file(), *errors = open_scratch_file();
    struct child git = {"git", arguments, .input = input, .output = output, .errors = errors};
    struct evac_error ignored;
    struct texts lines = {0};
    if (run_child(&git, &ignored) != CHILD_SUCCEEDED)
        return lines;
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; read_line(output, &line, &capacity);)
        APPEND(lines, trim_spaces(without_controls(line)));
    return lines;
}

struct numbers git_order(const struct texts *commits)
{
    AUTO_CLOSE FILE *input = open_scratch_file();
    AUTO_FREE struct texts hashes = {0};
    FOR_EACH_VALUE (commit, *commits) {
        const char *hash = hash_of(commit);
        APPEND(hashes, hash);
        if (hash)
            fprintf(input, "%s\n", hash);
    }
    AUTO_FREE struct texts history =
        ask_git((const char *[]){"git", "rev-list", "--date-order", "--reverse", "--ignore-missing",
                                 "--stdin", NULL},
                input);

    struct numbers order = {0};
    FOR_EACH_VALUE (full_hash, history)
        for (int wants_dirty = 0; wants_dirty <= 1; wants_dirty++)
            for (size_t i = 0; i < hashes.count; i++)
                if (hashes.items[i] && starts_with(full_hash, hashes.items[i]) &&
                    same_text(hashes.items[i], commits->items[i]) != wants_dirty)
                    APPEND(order, (double)i);
    return order;
}

struct texts git_subjects(const char *older, const char *newer)
{
    if (!same_text(hash_of(older), older) || !same_text(hash_of(newer), newer))
        return (struct texts){0};
    const char *range = format_text("%s..%s", older, newer);
    return ask_git((const char *[]){"git", "log", "--first-parent", "--no-show-signature",
                                    "--format=%s", range, "--", NULL},
                   NULL);
}

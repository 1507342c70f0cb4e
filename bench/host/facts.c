#include "host/facts.h"

#include "base/units.h"

#include <math.h>

struct fact text_fact(const char *key, const char *text)
{
    return (struct fact){key, text ? text : "-", or_empty(text), .is_text = text != NULL};
}

struct fact texts_fact(const char *key, struct texts texts)
{
    const char *joined = join_texts(&texts, " ");
    return (struct fact){key, texts.count > 0 ? joined : "-", .exact = joined};
}

struct fact number_fact(const char *key, double number)
{
    bool is_plain = !isnan(number) && unit_of_key(key) != UNIT_BYTES;
    return (struct fact){key,
                         is_plain ? format_text("%g", number) : show_quantity(number, UNIT_BYTES),
                         .exact = format_text("%.15g", number)};
}

struct fact answer_fact(const char *key, enum answer answer)
{
    static const char *const words[] = {
        [ANSWER_UNKNOWN] = "-", [ANSWER_NO] = "no", [ANSWER_YES] = "yes"};
    return (struct fact){key, words[answer], .exact = words[answer]};
}

struct fact flag_fact(const char *key, bool flag)
{
    return answer_fact(key, answer_of(flag));
}

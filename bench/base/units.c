#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct multiple {
    const char *spellings[3]; /* how it is typed, how it is shown, and how else it is typed */
    double factor;
};

/* Largest first, ending in a factor of 0. */
static const struct multiple byte_multiples[] = {
    {{"T", "TiB", "TB"}, 0x1p40},
    {{"G", "GiB", "GB"}, 0x1p30},
    {{"M", "MiB", "MB"}, 0x1p20},
    {{"K", "KiB", "KB"}, 0x1p10},
    {{"", "B"}, 1},
    {{NULL}, 0},
};
static const struct multiple time_multiples[] = {
    {{"h", "h"}, 3600e9}, {{"min", "min", "m"}, 60e9},    {{"s", "s"}, 1e9},
    {{"ms", "ms"}, 1e6},  {{"us", "us", "\u00b5s"}, 1e3}, {{"ns", "ns"}, 1},
    {{NULL}, 0},
};
static const struct multiple fraction_multiples[] = {{{""}, 1}, {{"%"}, 0.01}, {{NULL}, 0}};
static const struct multiple no_multiples[] = {{{""}, 1}, {{NULL}, 0}};

static const struct {
    const struct multiple *multiples;
    const char *example;
} units[] = {
    [UNIT_COUNT] = {no_multiples, "a whole number"},
    [UNIT_BYTES] = {byte_multiples, "a size such as 128M or 1.5G"},
    [UNIT_NS] = {time_multiples, "a time such as 20ms or 90s"},
    [UNIT_FRACTION] = {fraction_multiples, "a share such as 0.05 or 5%"},
    [UNIT_RATIO] = {no_multiples, "a number"},
};

const char *unit_example(enum unit unit)
{
    return units[unit].example;
}

bool parse_quantity(const char *text, enum unit unit, double *value)
{
    char *suffix;
    double number = strtod(text, &suffix);
    /* strtod() also knows signs, hexadecimal, "inf" and "nan". */
    if (suffix == text || *text == '-' || strspn(text, "0123456789.eE-") < (size_t)(suffix - text))
        return false;
    suffix += strspn(suffix, " ");

    for (const struct multiple *multiple = units[unit].multiples; multiple->factor > 0;
         multiple++) {
        for (size_t i = 0; i < COUNT_OF(multiple->spellings) && multiple->spellings[i]; i++) {
            if (strcasecmp(suffix, multiple->spellings[i]) != 0)
                continue;
            *value = multiple->factor < 1 ? number / 100 : number * multiple->factor;
            if (unit == UNIT_BYTES || unit == UNIT_NS)
                *value = round(*value);
            return isfinite(*value) && (unit != UNIT_COUNT || *value == floor(*value));
        }
    }
    return false;
}

static const char *three_digits(double value, const char *space, const char *suffix)
{
    double size = fabs(value);
    int decimals = size >= 99.95 || size == 0 ? 0 : size >= 9.995 ? 1 : 2;
    return format_text("%.*f%s%s", decimals, value, space, suffix);
}

const char *show_quantity(double value, enum unit unit)
{
    if (isnan(value))
        return "-";
    if (unit == UNIT_FRACTION)
        return three_digits(100 * value, "", "%");
    if (unit == UNIT_RATIO)
        return three_digits(value, "", "");
    if (unit == UNIT_COUNT)
        return format_text("%.0f", value);
    const struct multiple *multiple = units[unit].multiples;
    while (multiple->factor > 1 && fabs(value) < multiple->factor)
        multiple++;
    return three_digits(value / multiple->factor, " ", multiple->spellings[1]);
}

const char *spell_quantity(double value, enum unit unit)
{
    const struct multiple *multiple = units[unit].multiples;
    while (multiple->factor > 1 && (value == 0 || fmod(value, multiple->factor) != 0))
        multiple++;
    return format_text("%.16g%s", value / multiple->factor, multiple->spellings[0]);
}

enum unit unit_of_key(const char *key)
{
    if (ends_with(key, "_ns"))
        return UNIT_NS;
    if (ends_with(key, "_bytes"))
        return UNIT_BYTES;
    if (ends_with(key, "_fraction"))
        return UNIT_FRACTION;
    return strstr(key, "_per_") ? UNIT_RATIO : UNIT_COUNT;
}

const char *unit_name(enum unit unit)
{
    static const char *const names[] = {[UNIT_COUNT] = "count",
                                        [UNIT_BYTES] = "bytes",
                                        [UNIT_NS] = "ns",
                                        [UNIT_FRACTION] = "fraction",
                                        [UNIT_RATIO] = "ratio"};
    return names[unit];
}

enum unit unit_named(const char *name)
{
    enum unit unit = 0;
    while (unit < UNIT_RATIO && strcmp(unit_name(unit), name) != 0)
        unit++;
    return unit;
}

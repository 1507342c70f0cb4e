/* The phrases that findings are made of. */
#pragma once

#include "model/comparison.h"

/* Shorter than a table has it: a fraction is "4%" or "0.3%". */
const char *say_number(double value, enum unit unit);

/* "12.3 ms (11.9 to 12.8)". */
const char *say_estimate(struct estimate estimate, enum unit unit);

/* Of a ratio of times: "2.13 times as fast (2.01 to 2.27)", or why that cannot be said. */
const char *say_speed(struct estimate ratio, enum verdict verdict);

/* "a, b and c". A long list ends in "and 4 more". */
const char *say_list(const struct texts *texts);

/* "1 case", "3 cases". */
const char *say_count(size_t count, const char *noun);

/* The fewest of the varying parameters that tell the cases apart, for describe_case(). */
struct params telling_parameters(const struct cases *cases);

/* By those parameters, as one word: "tree/g1/workers=2". */
const char *say_case(const struct bench_case *one_case, const struct params *naming);

/* Whether the bug that JDK-8228609 fixed is hurting the JVM that wrote a log. */
#pragma once

#include "model/case.h"

enum bug_effect {
    BUG_HURTING,
    BUG_NOT_HURTING,
    BUG_NOT_IN_THIS_JVM, /* it has the fix, or is OpenJ9 */
    BUG_CANNOT_TELL,
};

struct bug_verdict {
    enum bug_effect effect;
    const char *sentence; /* with its evidence, and its full stop */
    const char *flag;     /* the JVM's, that would log what is missing; NULL if none would */

    /* Median errors of the predicted copy time. NaN for a model that was not scored, or that this
     * JVM cannot have run. */
    double used_error;
    double used_guarded_error;
    double copied_error;
};

/* For a scored case from a log. It goes by the model that the JVM ran, or by both `used` and
 * `used-guarded` where the version does not tell. */
struct bug_verdict diagnose_8228609(const struct bench_case *one_case);

/* The JDK's number, such as 8 or 17; 0 if the log gives no version. */
unsigned logged_release(const struct bench_case *one_case);

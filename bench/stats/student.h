#pragma once

/* The t that Student's distribution exceeds, in either direction, with probability `level`. */
double student_critical_value(double level, double freedom);

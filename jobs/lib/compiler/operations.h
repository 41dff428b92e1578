/* The pure operations on single values, of which all arithmetic is built: each one's meaning on the host,
 * its OpenCL text and its derivative.
 *
 * An operation never fails. Where Ruby's would, the compiler puts a check before it. */
#pragma once

#include "jobs/lib/compiler/types.h"

/* All values are 64 bits. A Float is a double even in f32, where it is rounded after each operation. */
typedef union Value {
    int64_t integer; /* also a Boolean (0 or 1), a Symbol's number, an array's handle or an object */
    double real;
} Value;

/* nil as an optional value holds it. As a Float it is a NaN that no arithmetic gives. */
#define BLANK INT64_C(0x7FF4B1A2C3D4E5F6)

typedef enum Operation {
    /* On Integers. Arithmetic wraps round. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SELECT,
    OP_STEP,          /* a sum that is known not to overflow */
    OP_GAP,           /* a difference, likewise */
    OP_SMALL_PRODUCT, /* and a product */
    OP_SPAN_SIZE,     /* or an object's row. Either is below 2 ** 31 */
    OP_ADDRESS,       /* of a span's item, which may be counted from the end */
    OP_SCALE_WORD,
    OP_COUNT_BITS,

    /* Tests of Integers and Booleans */
    OP_EQUAL,
    OP_LESS,
    OP_NOT,
    OP_BOTH,
    OP_EITHER,
    OP_SUM_OVERFLOWS,
    OP_DIFFERENCE_OVERFLOWS,
    OP_PRODUCT_OVERFLOWS,
    OP_POWER_OVERFLOWS,
    OP_SHIFT_OVERFLOWS,
    OP_OUTSIDE, /* an index, of a size */

    /* From Floats to Booleans and Integers */
    OP_REAL_EQUAL,
    OP_REAL_LESS,
    OP_REAL_AT_MOST,
    OP_UNORDERED,
    OP_UNROUNDABLE,
    OP_POWER_NOT_REAL,
    OP_TRUNCATE,
    OP_FLOOR,
    OP_CEIL,
    OP_ROUND,

    /* Giving Floats */
    OP_REAL_ADD,
    OP_REAL_SUBTRACT,
    OP_REAL_MULTIPLY,
    OP_REAL_DIVIDE,
    OP_REAL_MODULO,
    OP_REAL_POWER,
    OP_REAL_NEGATE,
    OP_REAL_ABS,
    OP_REAL_SELECT,
    OP_SUM_ERROR,   /* what rounding takes from a + b */
    OP_COMPENSATED, /* a sum a with its errors b put back */
    OP_ABOVE,       /* whether a is at least b, smoothed over c either side. Only in a section */
    OP_SHARP_ABOVE, /* the same but sharp, with a slope that reaches 1 / c either side. Only in a payoff */
    OP_TO_REAL,
    OP_EXCESS, /* has the sign of an Integer less a Float, even where the Integer is no Float */
    OP_UNIFORM,
    OP_NORMAL,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_SIN,
    OP_COS,
    OP_TANH,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_LOG2,
    OP_LOG10,
    OP_HYPOT,
    OP_ATAN2,
    OP_ERF,
    OP_ERFC,
    OPERATION_COUNT,
} Operation;

/* In the texts $a, $b and $c are the operands and $r is the result. */
typedef struct OperationRow {
    TypeKind result;
    bool any_width; /* the text suits scalars as well as lanes */
    const char *text;
    const char *partials[3]; /* by each operand that is a Float */
} OperationRow;

extern const OperationRow operation_rows[OPERATION_COUNT];

Value operation_apply(Operation operation, Value a, Value b, Value c, bool single);

/* The derivatives of a Float result by its one or two Float operands. */
void operation_partials(Operation operation, double a, double b, double result, double partials[2]);

/* For qsort(), of doubles that are not NaN. */
int compare_reals(const void *a, const void *b);

static inline Value integer_value(int64_t integer)
{
    return (Value){.integer = integer};
}

static inline Value real_value(double real, bool single)
{
    return (Value){.real = single ? (float)real : real};
}

/* An array as the heap holds it: the address of its first item, and its size. */
static inline Value span_value(size_t address, size_t size)
{
    return integer_value((int64_t)(address << 32 | size));
}

/* An object is its class's id and its row there. nil is 0. */
static inline Value object_value(int class_id, size_t row)
{
    return integer_value((int64_t)class_id << 32 | (int64_t)row);
}

static inline int object_class(Value object)
{
    return (int)(object.integer >> 32);
}

static inline size_t object_row(Value object)
{
    return (uint32_t)object.integer;
}

#include "jobs/lib/compiler/compile/remedies.h"

#include "jobs/lib/compiler/source.h"

static const struct {
    Misuse misuse;
    const char *names;
    const char *remedy;
} remedies[] = {
    {UNKNOWN_NAME, "append", "write push"},
    {UNKNOWN_NAME, "loop", "write `while true`"},
    {UNKNOWN_NAME, "upto downto step each_index", "use `for i in a..b`, times or while"},
    {UNKNOWN_NAME, "clone", "for an array write dup"},
    {UNKNOWN_NAME, "collect", "write map"},
    {UNKNOWN_NAME, "detect", "write find"},
    {UNKNOWN_NAME, "find_index", "write index"},
    {UNKNOWN_NAME, "has_key?", "write key?"},
    {UNKNOWN_NAME, "filter find_all", "use select"},
    {UNKNOWN_NAME, "zero? positive? negative?", "compare with 0"},
    {UNKNOWN_NAME, "p print pp printf", "use puts"},
    {UNKNOWN_NAME, "require require_relative load", "a program stands alone"},
    {UNKNOWN_NAME, "with_index", "write each_with_index.map { |x, i| ... }"},
    {UNKNOWN_NAME, "each_cons each_slice", "walk the positions, as in (1...list.size).map { |i| ... }"},
    {UNKNOWN_NAME, "shift delete delete_at delete_if",
     "only pop shrinks an array, so make a new one with reject"},
    {UNKNOWN_NAME, "to_s inspect", "puts takes values as they are, as in puts \"total #{total}\""},
    {UNKNOWN_NAME, "pow", "write x ** y"},
    {UNKNOWN_NAME, "nan?", "write x != x"},
    {UNKNOWN_NAME, "_1 _2 it", "name the block's parameter, as in { |x| ... }"},
    {UNKNOWN_NAME, "Math::E", "write Math.exp(1)"},
    {UNKNOWN_NAME, "Float::MAX", "write 1.7976931348623157e308"},
    {UNKNOWN_NAME, "Random srand", "use rand and randn, which follow the job's seed"},
    {UNKNOWN_NAME, "Struct", "use a class"},
    {UNKNOWN_NAME, "Set", "use a Hash"},
    {UNKNOWN_NAME, "String", "text is read as a Symbol"},
    {UNKNOWN_NAME, "sinh cosh", "write it with Math.exp"},
    {UNKNOWN_NAME, "asinh acosh atanh log1p", "write it with Math.log"},

    {NO_RECEIVER, "sqrt hypot exp log log2 log10 sin cos tan asin acos atan atan2 tanh erf erfc",
     "put `Math.` before it"},
    {NO_RECEIVER, "min max", "write [a, b].min or [a, b].max"},
    {NO_RECEIVER, "abs floor ceil round clamp", "call it on the number, as in x.abs"},

    {NOT_FOR_ARRAYS, "-", "use select"},
    {NOT_FOR_ARRAYS, "== !=", "compare the items, with all? or any?"},

    {WRONG_ARGUMENTS, "floor", "for two decimals write (x * 100).floor / 100.0"},
    {WRONG_ARGUMENTS, "ceil", "for two decimals write (x * 100).ceil / 100.0"},
    {WRONG_ARGUMENTS, "sample", "for several write shuffle, and take the first few"},
    {WRONG_ARGUMENTS, "log", "for another base write Math.log(x) / Math.log(base)"},
    {WRONG_ARGUMENTS, "count", "write count { |x| x == value }"},
    {WRONG_ARGUMENTS, "sum", "add the start to the sum"},
    {WRONG_ARGUMENTS, "input", "write input(:name, Float), or input(:name, Float, default)"},
};

const char *remedy_of(Misuse misuse, const char *name, const char *otherwise)
{
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (remedies[i].misuse == misuse && is_one_of(name, remedies[i].names))
            return remedies[i].remedy;
    }
    return otherwise;
}

/* Methods of Ruby's that are a letter or two from one of the subset, and mean something else. */
bool is_rubys_own(const char *name)
{
    return is_one_of(
        name, "abs2 cbrt chr div divmod fdiv fill gamma gcd grep join key lcm minmax minmax_by none? one? "
              "map! reject! reverse! select! shuffle! sort! sort_by! succ pred take tally tap to_c to_h "
              "to_r to_sym uniq value? values_at each_key each_value rindex");
}

#include "jobs/lib/compiler/compile/remedies.h"

#include "jobs/lib/compiler/source.h"

static const struct {
    Misuse misuse;
    const char *names;
    const char *remedy;
} remedies[] = {
    {UNKNOWN_NAME, "length", "write size"},
    {UNKNOWN_NAME, "first last", "write [0] or [-1]"},
    {UNKNOWN_NAME, "push append", "write <<"},
    {UNKNOWN_NAME, "loop", "write `while true`"},
    {UNKNOWN_NAME, "upto downto step each_index", "use `for i in a..b`, times or while"},
    {UNKNOWN_NAME, "inject reduce", "use sum, each or preduce"},
    {UNKNOWN_NAME, "max_by", "use min_by with the key negated"},
    {UNKNOWN_NAME, "sort", "write sort_by { |x| x }"},
    {UNKNOWN_NAME, "to_a dup clone collect", "write map { |x| x }"},
    {UNKNOWN_NAME, "reject filter find_all", "use select"},
    {UNKNOWN_NAME, "include?", "use any? with a block"},
    {UNKNOWN_NAME, "sample", "write list[rand(list.size)]"},
    {UNKNOWN_NAME, "zero? positive? negative?", "compare with 0"},
    {UNKNOWN_NAME, "p print pp printf", "use puts"},
    {UNKNOWN_NAME, "require require_relative load", "a program stands alone"},
    {UNKNOWN_NAME, "with_index zip each_cons", "walk the positions, as in (0...list.size).map { |i| ... }"},
    {UNKNOWN_NAME, "pop shift delete delete_at delete_if",
     "an array cannot shrink, so select the items to keep"},
    {UNKNOWN_NAME, "to_s inspect", "puts takes values as they are, as in puts(\"total\", total)"},
    {UNKNOWN_NAME, "pow", "write x ** y"},
    {UNKNOWN_NAME, "nan?", "write x != x"},
    {UNKNOWN_NAME, "_1 _2 it", "name the block's parameter, as in { |x| ... }"},
    {UNKNOWN_NAME, "Math::E", "write Math.exp(1)"},
    {UNKNOWN_NAME, "Float::MAX", "write Float::INFINITY"},
    {UNKNOWN_NAME, "Random srand", "use rand and randn, which follow the job's seed"},
    {UNKNOWN_NAME, "Struct Hash Set", "use an array or a class"},
    {UNKNOWN_NAME, "Boolean String", "an input or a column is an Integer, a Float or a Symbol"},

    {NO_RECEIVER, "sqrt exp log sin cos tanh atan2 erf erfc", "put `Math.` before it"},
    {NO_RECEIVER, "min max", "write [a, b].min or [a, b].max"},
    {NO_RECEIVER, "abs floor ceil round clamp", "call it on the number, as in x.abs"},

    {NOT_FOR_ARRAYS, "*", "write Array.new(n, x)"},
    {NOT_FOR_ARRAYS, "-", "use select"},
    {NOT_FOR_ARRAYS, "== !=", "compare the items, with all? or any?"},

    {WRONG_ARGUMENTS, "round floor ceil", "for two decimals write (x * 100).round / 100.0"},
    {WRONG_ARGUMENTS, "log", "for another base write Math.log(x) / Math.log(base)"},
    {WRONG_ARGUMENTS, "count", "write count { |x| x == value }"},
    {WRONG_ARGUMENTS, "sum", "a sum takes the type of its terms, so leave the start out"},
    {WRONG_ARGUMENTS, "input", "write input(:name, Float), or input(:name, Float, default)"},
    {WRONG_ARGUMENTS, "times", "write n.times { |i| ... }, or for an array Array.new(n) { |i| ... }"},
    {WRONG_ARGUMENTS, "each_with_index",
     "write each_with_index { |x, i| ... }, or for an array (0...list.size).map { |i| ... }"},
};

const char *remedy_of(Misuse misuse, const char *name, const char *otherwise)
{
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (remedies[i].misuse == misuse && is_one_of(name, remedies[i].names))
            return remedies[i].remedy;
    }
    return otherwise;
}

"""Throng's random numbers for the Numba peers: Philox4x32-10, written so that loops over it vectorise."""

from numba import int64, njit, uint64

LOW = uint64(0xFFFFFFFF)
HALF = uint64(32)


@njit(inline="always")
def words(first, second, third, seed):
    """The four words of the counter (first, second, third, 0)."""
    a, b, c, d = uint64(first), uint64(second), uint64(third), uint64(0)
    key_low, key_high = uint64(seed) & LOW, uint64(seed) >> HALF
    for _ in range(10):
        left, right = (a & LOW) * uint64(0xD2511F53), (c & LOW) * uint64(0xCD9E8D57)
        a, b, c, d = (right >> HALF) ^ b ^ key_low, right, (left >> HALF) ^ d ^ key_high, left
        key_low, key_high = key_low + uint64(0x9E3779B9), key_high + uint64(0xBB67AE85)
    return a & LOW, b & LOW, c & LOW, d & LOW


@njit
def draw(number, element, pass_number, seed):
    """An element's draw of that number in a pass of a program."""
    return words(number // 4, element, pass_number, seed)[number % 4]


@njit(inline="always")
def uniform(word):
    return (word + 0.5) * 2.0**-32


@njit(inline="always")
def below(word, bound):
    return int64((word * uint64(bound)) >> HALF)

/* What is inlined. A GPU runs fastest with no calls at all, but its compiler takes minutes over a few hundred
 * copies of the long functions. So with IS_LARGE, which the host defines, they are called there too. */

#define OUT_OF_LINE static __attribute__((noinline))

/* For the function that is a kernel's whole body. */
#if ON_GPU
#define SECTION INLINE
#else
#define SECTION OUT_OF_LINE
#endif

/* Before a loop of a few turns. */
#if ON_GPU
#define ROLLED_ON_CPU _Pragma("unroll")
#else
#define ROLLED_ON_CPU _Pragma("nounroll")
#endif

#if ON_GPU && defined(IS_LARGE)
#undef APART
#define APART OUT_OF_LINE

APART real exp_apart(real x)
{
    return real_exp(x);
}

APART real log_apart(real x)
{
    return real_log(x);
}

#define real_exp exp_apart
#define real_log log_apart
#endif

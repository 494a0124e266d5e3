// COMBINE(a, b) applies the operation that one of these macros selects to two scalars, and `b` is the later
// one. As in the reductions, a NaN propagates through a minimum or a maximum.

#if defined(COMBINE_SET)
#define COMBINE(a, b) (b)
#elif defined(COMBINE_ADD)
#define COMBINE(a, b) ((a) + (b))
#elif defined(COMBINE_MUL)
#define COMBINE(a, b) ((a) * (b))
#elif defined(COMBINE_MIN)
#define COMBINE(a, b) ((((b) < (a)) | ((b) != (b))) ? (b) : (a))
#elif defined(COMBINE_MAX)
#define COMBINE(a, b) ((((b) > (a)) | ((b) != (b))) ? (b) : (a))
#endif

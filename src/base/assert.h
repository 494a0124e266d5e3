/* Invariants of the core. They are checked in builds that define TY_CHECK_INVARIANTS, as `make sanitize`
 * does. */
#ifndef TY_BASE_ASSERT_H
#define TY_BASE_ASSERT_H

#ifdef TY_CHECK_INVARIANTS
#include <assert.h>
#define TY_ASSERT(condition) assert(condition)
#else
#define TY_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif

/* The calling thread's floating-point traps, rounding mode and flush-to-zero flags. Threads inherit them. */
#ifndef TY_OS_FLOAT_ENVIRONMENT_H
#define TY_OS_FLOAT_ENVIRONMENT_H

#include <fenv.h>

/* Reads a single control register where possible, because fegetenv would add 10% to the time of a launch. */
static inline bool ty_is_float_environment_default(void) {
#if defined(__x86_64__)
  enum { EXCEPTION_FLAGS = 0x3f, DEFAULT_MXCSR = 0x1f80 };
  return (__builtin_ia32_stmxcsr() & ~(unsigned)EXCEPTION_FLAGS) == DEFAULT_MXCSR;
#elif defined(__aarch64__)
  unsigned long control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  return control == 0;
#else
  return fegetround() == FE_TONEAREST && fegetexcept() == 0;
#endif
}

/* Installs the default environment. The caller restores `*saved` with fesetenv. */
static inline void ty_reset_float_environment(fenv_t *saved) {
  fegetenv(saved);
  fesetenv(FE_DFL_ENV);
}

#endif

// Element represents any type that a kernel only copies, as UNIT_COUNT values of the type UNIT.

#if UNIT_COUNT == 1
typedef UNIT Element;
#define ZERO_ELEMENT (UNIT)0
#else
typedef struct {
  UNIT units[UNIT_COUNT];
} Element;
#define ZERO_ELEMENT {{(UNIT)0}}
#endif

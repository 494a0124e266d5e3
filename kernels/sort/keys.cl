// The definitions that both sorts share. KEY is the unsigned integer type of the keys' size, KEY_BITS.
// PAYLOAD, if defined, is the type of the values that move with the keys. Keys keep their bits, and are
// ordered by their rank, an unsigned integer computed from those bits.

#define SIGN_BIT ((KEY)1 << (KEY_BITS - 1))
#define LAST_RANK ((KEY) ~(KEY)0)

// `xor_mask` has the sign bit set for signed integers, and is inverted for a descending sort.
INLINE KEY get_rank(KEY key, KEY xor_mask) {
#ifdef INFINITY_BITS
  // Both zeros have the same rank, and NaNs come last in either direction.
  KEY magnitude = key & ~SIGN_BIT;
  KEY rank = (key & SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude) ^ xor_mask;
  return magnitude > INFINITY_BITS ? LAST_RANK : rank;
#else
  return key ^ xor_mask;
#endif
}

#ifdef INFINITY_BITS
#define LAST_KEY(xor_mask) LAST_RANK // As a floating-point key, this bit pattern is a NaN.
#else
#define LAST_KEY(xor_mask) (LAST_RANK ^ xor_mask)
#endif

#ifdef PAYLOAD
#define WITH_VALUES
#define WITH_PAYLOAD(statement) statement
#else
#define PAYLOAD uint
#define WITH_PAYLOAD(statement)
#endif

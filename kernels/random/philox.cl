// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011). Block b
// of a stream is the cipher of the counter (b, stream) under the key `seed`, low words first. Its words make
// four 32-bit elements or two 64-bit ones, so element i depends only on the seed, the stream and i.
//
// VALUE is the element type, which takes BITS random bits. FLOATING_POINT makes it uniform in [0, 1), and
// NORMAL Gaussian. BOUNDED maps uniform numbers to `low` plus a value less than `range`. A work-item
// enciphers BLOCK_COUNT blocks at once, and writes them as ROW_COUNT vectors of RUN_LENGTH elements.

// Each word has a 64-bit lane, so that a CPU's multiplication gives the full product.
#if VECTOR_WIDTH == 16
#define BLOCK_COUNT 8
#define BLOCK_INDICES (ulong8)(0, 1, 2, 3, 4, 5, 6, 7)
typedef ulong8 Word, WideWord;
#define LOW(word) ((word) & 0xffffffffUL)
#define PRODUCT(word, factor) (LOW(word) * (ulong)(factor))
#else
#define BLOCK_COUNT 1
#define BLOCK_INDICES 0
typedef uint Word;
typedef ulong WideWord;
#define PRODUCT(word, factor) upsample(mul_hi(word, factor), (word) * (factor))
#endif

#if BITS == 32
#define UNSIGNED uint
#define TO_UNIT(bits) (CONVERT_RUN(float, REINTERPRET_RUN(int, bits >> 8)) * 0x1p-24f)
#else
#define UNSIGNED ulong
#define TO_UNIT(bits) (CONVERT_RUN(double, REINTERPRET_RUN(long, bits >> 11)) * 0x1p-53)
#endif

#if BLOCK_COUNT == 1 && BITS == 64
#define RUN_LENGTH 2
#else
#define RUN_LENGTH VECTOR_WIDTH
#endif
#define ROW_COUNT (BLOCK_COUNT * 128 / BITS / RUN_LENGTH)

#define REINTERPRET_RUN(T, x) JOIN(as_, JOIN(T, RUN_LENGTH))(x)
#define CONVERT_RUN(T, x) JOIN(convert_, JOIN(T, RUN_LENGTH))(x)
typedef JOIN(VALUE, RUN_LENGTH) Values;
typedef JOIN(UNSIGNED, RUN_LENGTH) Bits;

INLINE void philox(WideWord block, ulong stream, ulong seed, Bits rows[ROW_COUNT]) {
  Word a = (Word)block, b = (Word)(block >> 32), c = (Word)(stream), d = (Word)(stream >> 32);
  uint key0 = (uint)seed, key1 = (uint)(seed >> 32);
#pragma unroll
  for (int round = 0; round < 10; round++) {
    WideWord first = PRODUCT(a, 0xD2511F53u), second = PRODUCT(c, 0xCD9E8D57u);
    a = (Word)(second >> 32) ^ b ^ (Word)key0;
    b = (Word)second;
    c = (Word)(first >> 32) ^ d ^ (Word)key1;
    d = (Word)first;
    key0 += 0x9E3779B9u;
    key1 += 0xBB67AE85u;
  }
#if BLOCK_COUNT == 1
  rows[0] = REINTERPRET_RUN(UNSIGNED, (uint4)(a, b, c, d));
#else
  ulong16 words = (ulong16)(LOW(a) | b << 32, LOW(c) | d << 32);
#if BITS == 64
  rows[0] = words.s08192a3b4c5d6e7f;
#else
  rows[0] = REINTERPRET_RUN(UNSIGNED, words.s08192a3b);
  rows[1] = REINTERPRET_RUN(UNSIGNED, words.s4c5d6e7f);
#endif
#endif
}

#if !defined(BOUNDED)
#define BOUNDS
#define PASS_BOUNDS
#elif defined(FLOATING_POINT)
#define BOUNDS , VALUE low, VALUE high
#define PASS_BOUNDS , low, high
#else
#define BOUNDS , UNSIGNED low, UNSIGNED range, UNSIGNED threshold
#define PASS_BOUNDS , low, range, threshold
#define REJECTS_SAMPLES

// Lemire, "Fast random integer generation in an interval", 2019: the high word of bits * range is unbiased if
// the low word is at least `threshold`, which is 2^BITS mod range. Each rejected element takes the bits at
// the same position under the next key.
INLINE void redraw_biased(WideWord block, ulong stream, ulong seed, Bits rows[ROW_COUNT] BOUNDS) {
  for (;;) {
    Bits min_low_word = rows[0] * range;
    FOR_ROWS(row) min_low_word = min(min_low_word, rows[row] * range);
    if (ALL(min_low_word >= threshold)) return;
    Bits retries[ROW_COUNT];
    philox(block, stream, seed += 0x9e3779b97f4a7c15UL, retries);
    FOR_ROWS(row) rows[row] = rows[row] * range < threshold ? retries[row] : rows[row];
  }
}
#endif

INLINE Values convert_bits(Bits bits BOUNDS) {
#if defined(REJECTS_SAMPLES) && BITS == 32 && BLOCK_COUNT > 1 // pocl's mul_hi is slower than a wide product.
  return CONVERT_RUN(VALUE, low + CONVERT_RUN(uint, CONVERT_RUN(ulong, bits) * (ulong)range >> 32));
#elif defined(REJECTS_SAMPLES)
  return CONVERT_RUN(VALUE, low + mul_hi(bits, (Bits)range));
#elif !defined(FLOATING_POINT)
  return bits;
#else
  Values x = TO_UNIT(bits);
#ifdef BOUNDED // This form cannot overflow, but rounding can reach `high`.
  x = low * (1 - x) + high * x;
  x = x < low ? low : x < high ? x : nextafter(high, low);
#endif
#ifdef NORMAL // The Box-Muller transform of each pair. 1 - x is never 0, so the result is finite.
  Values polar;
  polar.even = sqrt((VALUE)-2 * log((VALUE)1 - x.even));
  polar.odd = (VALUE)2 * x.odd;
  x.even = polar.even * cospi(polar.odd);
  x.odd = polar.even * sinpi(polar.odd);
#endif
  return x;
#endif
}

INLINE void store_run(Values x, global VALUE *out, ulong i, ulong n) {
  if (i + RUN_LENGTH > n) {
    VALUE lanes[RUN_LENGTH];
    JOIN(vstore, RUN_LENGTH)(x, 0, lanes);
#pragma unroll
    for (int k = 0; k < RUN_LENGTH; k++)
      if (i + k < n) out[i + k] = lanes[k];
  } else if ((size_t)out % sizeof x != 0) {
    JOIN(vstore, RUN_LENGTH)(x, 0, out + i);
  } else {
    *(global Values *)(out + i) = x;
  }
}

// `span` is a multiple of the number of elements that a group generates in one step. With STORED_SEED,
// `stored_seed` is added to `seed`.
KERNEL array_random(global VALUE *out, ulong out_offset, ulong n, ulong span, ulong seed,
                    global const ulong *stored_seed, ulong seed_offset, ulong stream,
                    ulong first_block BOUNDS) {
#ifdef STORED_SEED // Testing for a stored seed at run time would slow a GPU by 10%.
  seed += *AT_OFFSET(const ulong, stored_seed, seed_offset);
#endif
  out = AT_OFFSET(VALUE, out, out_offset);
  ulong end = min((get_group_id(0) + 1) * span, n);
  for (ulong i = get_group_id(0) * span + LOCAL_ID * ROW_COUNT * RUN_LENGTH; i < end;
       i += GROUP_SIZE * ROW_COUNT * RUN_LENGTH) {
    Bits rows[ROW_COUNT];
    WideWord block = first_block + i / (128 / BITS) + BLOCK_INDICES;
    philox(block, stream, seed, rows);
#ifdef REJECTS_SAMPLES
    redraw_biased(block, stream, seed, rows PASS_BOUNDS);
#endif
    FOR_ROWS(row) store_run(convert_bits(rows[row] PASS_BOUNDS), out, i + row * RUN_LENGTH, n);
  }
}

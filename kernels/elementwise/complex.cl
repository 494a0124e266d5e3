// Functions of complex numbers x + iy, whose parts are separate vectors. The code generator includes this
// file once for each type that it uses as REAL. The branch cuts are those of C and NumPy, where the sign of a
// zero selects the side. The inverse functions and tanh follow Kahan, "Branch cuts for complex elementary
// functions", 1987.

#define Part VECTOR(REAL)
#define Complex JOIN(Complex_, REAL)
#define COMPLEX(name) JOIN(complex_##name##_, REAL)
#define NUMBER(value) SPLAT(REAL, value)
#define SIN(angle) (TRIGONOMETRIC(REAL, sin, angle))
#define COS(angle) (TRIGONOMETRIC(REAL, cos, angle))

typedef struct {
  Part real, imag;
} Complex;

INLINE Complex COMPLEX(swap)(Complex z) { return (Complex){z.imag, z.real}; }

// A product that is 0 whenever `factor` is, even if `value` is infinite.
INLINE Part COMPLEX(scale)(Part factor, Part value) {
  return factor == 0 ? factor * sign(value) : factor * value;
}

INLINE Complex COMPLEX(multiply)(Complex a, Complex b) {
  return (Complex){a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

// Smith's division by z multiplies by the conjugate of direction(z), and then by inverse_length(z). Neither
// factor squares a part, which could overflow.
INLINE Complex COMPLEX(direction)(Part x, Part y) {
  Part ratio = fabs(x) >= fabs(y) ? (y == 0 ? NUMBER(0) : y / x) : x / y;
  return (Complex){fabs(x) >= fabs(y) ? NUMBER(1) : ratio, fabs(x) >= fabs(y) ? ratio : NUMBER(1)};
}

INLINE Part COMPLEX(inverse_length)(Part x, Part y) {
  Complex direction = COMPLEX(direction)(x, y);
  return NUMBER(1) / (x * direction.real + y * direction.imag);
}

INLINE Complex COMPLEX(sign)(Part x, Part y) {
  Part length = hypot(x, y);
  return (Complex){length == 0 ? x : x / length, length == 0 ? y : y / length};
}

INLINE Complex COMPLEX(exp)(Part x, Part y) {
  Part length = exp(x);
  return (Complex){COMPLEX(scale)(length, COS(y)), y == 0 ? y : COMPLEX(scale)(length, SIN(y))};
}

INLINE Complex COMPLEX(expm1)(Part x, Part y) {
  Part half_angle = y * (REAL)0.5f, sine = SIN(half_angle);
  return (Complex){expm1(x) * COS(y) - (REAL)2 * sine * sine, COMPLEX(exp)(x, y).imag};
}

// Near the unit circle the logarithm of the rounded length would lose all its digits.
INLINE Complex COMPLEX(log)(Part x, Part y) {
  Part length = hypot(x, y), major = fmax(fabs(x), fabs(y)), minor = fmin(fabs(x), fabs(y));
  Part near_one = (REAL)0.5f * log1p(fma(minor, minor, (major - 1) * (major + 1)));
  return (Complex){fabs(length - 1) < (REAL)0.25f ? near_one : log(length), atan2(y, x)};
}

INLINE Complex COMPLEX(log1p)(Part x, Part y) {
  Complex z = COMPLEX(log)(x + 1, y);
  return (Complex){fabs(x) + fabs(y) < (REAL)0.5f ? (REAL)0.5f * log1p(fma(y, y, x * (x + 2))) : z.real,
                   z.imag};
}

INLINE Complex COMPLEX(log2)(Part x, Part y) {
  Complex z = COMPLEX(log)(x, y);
  return (Complex){z.real / log((REAL)2), z.imag / log((REAL)2)};
}

INLINE Complex COMPLEX(log10)(Part x, Part y) {
  Complex z = COMPLEX(log)(x, y);
  return (Complex){z.real / log((REAL)10), z.imag / log((REAL)10)};
}

INLINE Complex COMPLEX(sqrt)(Part x, Part y) {
  Part half_x = x * (REAL)0.5f, half_y = y * (REAL)0.5f, major = sqrt(fabs(half_x) + hypot(half_x, half_y));
  Part minor = isinf(y) ? major : major == 0 ? major : fabs(half_y) / major;
  return (Complex){x < 0 ? minor : major, copysign(x < 0 ? major : minor, y)};
}

// A real power. One that is a small integer uses repeated squaring, so that z ^ 2 is exactly z * z.
INLINE Complex COMPLEX(pow)(Part x, Part y, Part exponent) {
  Part bits = fabs(exponent) <= 100 ? floor(fabs(exponent)) : NUMBER(0), remaining = bits;
  Complex power = {NUMBER(1), NUMBER(0)}, square = {x, y};
  while (!ALL(remaining == 0)) {
    Part next = floor(remaining * (REAL)0.5f);
    Complex product = COMPLEX(multiply)(power, square);
    power.real = remaining != next + next ? product.real : power.real;
    power.imag = remaining != next + next ? product.imag : power.imag;
    square = COMPLEX(multiply)(square, square);
    remaining = next;
  }
  if (ALL(bits == exponent)) return power;
  Complex direction = COMPLEX(direction)(power.real, power.imag), logarithm = COMPLEX(log)(x, y);
  Part scale = COMPLEX(inverse_length)(power.real, power.imag);
  Complex general = COMPLEX(exp)(exponent * logarithm.real, exponent * logarithm.imag);
  return (Complex){bits == exponent    ? power.real
                   : bits == -exponent ? direction.real * scale
                                       : general.real,
                   bits == exponent    ? power.imag
                   : bits == -exponent ? -direction.imag * scale
                                       : general.imag};
}

INLINE Complex COMPLEX(sinh)(Part x, Part y) {
  return (Complex){x == 0 ? x * sign(COS(y)) : sinh(x) * COS(y), y == 0 ? y : cosh(x) * SIN(y)};
}

INLINE Complex COMPLEX(cosh)(Part x, Part y) {
  return (Complex){cosh(x) * COS(y), COMPLEX(scale)(SIN(y), sinh(x))};
}

INLINE Complex COMPLEX(tanh)(Part x, Part y) {
  Part tangent = TRIGONOMETRIC(REAL, tan, y), secant_squared = 1 + tangent * tangent, sine = sinh(x);
  Part denominator = 1 + secant_squared * sine * sine;
  // Beyond 20 the real part rounds to 1, and the denominator could overflow.
  return (Complex){fabs(x) > 20 ? sign(x) : secant_squared * sqrt(1 + sine * sine) * sine / denominator,
                   fabs(x) > 20 ? 4 * tangent / secant_squared * exp(-2 * fabs(x)) : tangent / denominator};
}

INLINE Complex COMPLEX(asin)(Part x, Part y) {
  Complex a = COMPLEX(sqrt)(1 - x, -y), b = COMPLEX(sqrt)(1 + x, y);
  return (Complex){atan2(x, a.real * b.real - a.imag * b.imag), asinh(a.real * b.imag - a.imag * b.real)};
}

INLINE Complex COMPLEX(acos)(Part x, Part y) {
  Complex a = COMPLEX(sqrt)(1 - x, -y), b = COMPLEX(sqrt)(1 + x, y);
  return (Complex){2 * atan2(a.real, b.real), asinh(b.real * a.imag - b.imag * a.real)};
}

INLINE Complex COMPLEX(acosh)(Part x, Part y) {
  Complex a = COMPLEX(sqrt)(x - 1, y), b = COMPLEX(sqrt)(x + 1, y);
  return (Complex){asinh(a.real * b.real + a.imag * b.imag), 2 * atan2(a.imag, b.real)};
}

INLINE Complex COMPLEX(atanh)(Part x, Part y) {
  Part a = fabs(x), distance = hypot(1 - a, y), ratio = a / distance / distance;
  Part real = isinf(distance) ? NUMBER(0)
              : isinf(ratio)  ? (log((REAL)2) - log(distance)) * (REAL)0.5f
                              : log1p(4 * ratio) * (REAL)0.25f;
  return (Complex){copysign(real, x), (REAL)0.5f * atan2(2 * y, (1 - a) * (1 + a) - y * y)};
}

INLINE Complex COMPLEX(sin)(Part x, Part y) { return COMPLEX(swap)(COMPLEX(sinh)(y, x)); }
INLINE Complex COMPLEX(cos)(Part x, Part y) { return COMPLEX(cosh)(-y, x); }
INLINE Complex COMPLEX(tan)(Part x, Part y) { return COMPLEX(swap)(COMPLEX(tanh)(y, x)); }
INLINE Complex COMPLEX(asinh)(Part x, Part y) { return COMPLEX(swap)(COMPLEX(asin)(y, x)); }
INLINE Complex COMPLEX(atan)(Part x, Part y) { return COMPLEX(swap)(COMPLEX(atanh)(y, x)); }

#undef Part
#undef Complex
#undef COMPLEX
#undef NUMBER
#undef SIN
#undef COS
#undef REAL

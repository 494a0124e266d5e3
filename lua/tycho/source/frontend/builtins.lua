-- The names of OpenCL C that the source analyses recognize. They treat every other name as unknown.
local lexer = require "tycho.source.preprocessor.lexer"

local builtins = {}

builtins.TAG_KEYWORDS = lexer.make_set "struct union enum"
builtins.ASSIGNMENT_OPERATORS = lexer.make_set "= += -= *= /= %= &= |= ^= <<= >>="

local TYPE_WORDS = lexer.make_set [[void bool char uchar short ushort int uint long ulong half float double
  signed unsigned size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t cl_mem_fence_flags memory_order
  memory_scope atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double atomic_flag
  image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t image2d_array_depth_t
  image3d_t struct union enum typedef typeof __typeof__ __typeof const __const volatile restrict __restrict
  __restrict__ static extern register global __global local __local constant __constant private __private
  generic __generic read_only __read_only write_only __write_only read_write __read_write __attribute__
  __attribute _Alignas _Bool]]

local OTHER_KEYWORDS = lexer.make_set [[if else for while do switch case default break continue return goto
  sizeof inline __inline __inline__ kernel __kernel vec_step _Alignof __alignof__ _Static_assert _Generic
  _Pragma true false]]

local ATTRIBUTES = lexer.make_set [[aligned __aligned__ packed endian ext_vector_type vector_size
  vec_type_hint reqd_work_group_size work_group_size_hint intel_reqd_sub_group_size opencl_unroll_hint]]

local FUNCTIONS = lexer.make_set [[get_global_id
  acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc
  erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma lgamma_r
  log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow pown powr remainder remquo rint rootn
  round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc divide recip
  abs abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat upsample popcount
  mad24 mul24 bitfield_insert bitfield_extract_signed bitfield_extract_unsigned bit_reverse dot_acc_sat
  degrees mix radians step smoothstep sign cross dot distance length normalize
  isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan isnormal
  isordered isunordered signbit any all bitselect select shuffle shuffle2
  mem_fence read_mem_fence write_mem_fence prefetch printf to_global to_private get_fence offsetof
  __builtin_offsetof __builtin_expect __builtin_assume __builtin_assume_aligned __builtin_unreachable
  __builtin_prefetch __builtin_nontemporal_load __builtin_nontemporal_store __builtin_memcpy __builtin_memset
  __builtin_clz __builtin_ctz __builtin_popcount __builtin_astype __builtin_convertvector
  __builtin_shufflevector]]

local FUNCTION_PATTERNS = { "^vloada?_half", "^vstorea?_half", "^vload%d+$", "^vstore%d+$", "^atom_",
  "^atomic_", "^read_image[fiuh]+$", "^write_image[fiuh]+$", "^get_image_", "^%d" }

local VECTOR_WIDTHS = lexer.make_set "2 3 4 8 16"

---Whether `name` is a built-in type, a qualifier or another keyword that starts a declaration.
---@param name string
---@return boolean
function builtins.is_type_word(name)
  if TYPE_WORDS[name] then return true end
  local scalar, width = name:match "^(%l+)(%d+)$"
  return VECTOR_WIDTHS[width] and TYPE_WORDS[scalar] or false
end

---@param name string
---@return boolean
function builtins.is_keyword(name) return OTHER_KEYWORDS[name] or builtins.is_type_word(name) end

---Whether `name` is a keyword, an attribute or a function whose result is the same however a launch is split.
---@param name string
---@return boolean
function builtins.is_independent_of_launch(name)
  local prefix, suffix = name:match "^(%l+)_(.*)"
  if prefix == "convert" or prefix == "as" then
    return builtins.is_type_word(suffix) or builtins.is_type_word(suffix:match "^[^_]*")
  end
  if FUNCTIONS[name] or ATTRIBUTES[name] or builtins.is_keyword(name) then return true end
  if prefix == "native" or prefix == "half" or prefix == "fast" then return FUNCTIONS[suffix] or false end
  for _, pattern in ipairs(FUNCTION_PATTERNS) do
    if name:find(pattern) then return true end
  end
  return false
end

local READ_ONLY_FUNCTIONS = lexer.make_set [[printf prefetch __builtin_prefetch __builtin_nontemporal_load
  atomic_load atomic_load_explicit get_fence]]
local COPY_FUNCTIONS = lexer.make_set "async_work_group_copy async_work_group_strided_copy __builtin_memcpy"

---Whether the built-in function `name` only reads through the pointer that is its argument `position`.
---@param name string
---@param position integer from 1
---@return boolean
function builtins.is_read_only_argument(name, position)
  return READ_ONLY_FUNCTIONS[name] or COPY_FUNCTIONS[name] and position == 2
    or name:find "^vloada?_half%d*$" ~= nil
    or name:find "^vload%d+$" ~= nil or name:find "^intel_sub_group_block_read" ~= nil
end

return builtins

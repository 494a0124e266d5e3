-- NumPy's .npy format: a magic string, a version, a header's length, the header as a Python dict, the data.
local check = require "tycho.check"
local core = require "tycho.core"

local npy = {}

local MAGIC = "\x93NUMPY"
local ALIGNMENT = 64
-- NumPy pads the header so that the first extent can grow to this many digits. The same padding gives
-- identical files.
local RESERVED_EXTENT_DIGITS = 21
local MAX_AXIS_COUNT = 64
local MAX_DICT_SIZE = 0xffff
npy.MAX_HEADER_SIZE = #MAGIC + 6 + MAX_DICT_SIZE

-- A dtype code is a letter for the type's class, followed by its size in bytes.
local CLASS_LETTERS = { signed = "i", unsigned = "u", floating_point = "f", boolean = "b" }
local DTYPE_CODES = { complex64 = "c8", complex128 = "c16" }
local ELEMENT_TYPES = { c8 = "complex64", c16 = "complex128" }
for name, traits in pairs(core.get_scalar_types()) do
  local code = CLASS_LETTERS[traits.class] .. traits.size
  DTYPE_CODES[name], ELEMENT_TYPES[code] = code, name
end

---Returns the product of the extents in `shape` as a float, which cannot wrap around.
---@param shape number[]
---@return number
function npy.count_elements(shape)
  local count = 1.0
  for _, extent in ipairs(shape) do
    if extent == 0 then return 0.0 end
    count = count * extent
  end
  return count
end

---@param type string the name of a scalar or complex type
---@param shape integer[]
---@return string
function npy.format_header(type, shape)
  if #shape > MAX_AXIS_COUNT then
    check.raise_error("a shape has at most %d axes, got %d", MAX_AXIS_COUNT, #shape)
  end
  local code, axes = DTYPE_CODES[type], table.concat(shape, ", ") .. (#shape == 1 and "," or "")
  local dict = ("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }"):format(
    code:find "1$" and "|" or "<",
    code,
    axes
  )
  dict = dict .. (" "):rep(shape[1] and RESERVED_EXTENT_DIGITS - #tostring(shape[1]) or 0)
  dict = dict .. (" "):rep(ALIGNMENT - (#MAGIC + 4 + #dict + 1) % ALIGNMENT) .. "\n"
  return MAGIC .. ("<BBs2"):pack(1, 0, dict)
end

---@param dict string
---@param key string
---@param pattern string
---@return string?
local function match_entry(dict, key, pattern)
  return dict:match("['\"]" .. key .. "['\"]%s*:%s*" .. pattern)
end

---@param dict string
---@return integer[]? shape
local function read_shape(dict)
  local axes, shape = match_entry(dict, "shape", "%(([%d%s,L]*)%)"), {}
  for item in (axes or ""):gmatch "[^,]+" do
    local digits = item:match "^%s*(%d+)L?%s*$"
    local extent = digits and math.type(tonumber(digits)) == "integer" and tonumber(digits)
    if not extent and item:find "%S" then return nil end
    shape[#shape + 1] = extent or nil
  end
  return axes and #shape <= MAX_AXIS_COUNT and shape or nil
end

---@param dict string
---@param shape integer[]
---@return string? type
---@return string? problem
local function read_type(dict, shape)
  local descr = match_entry(dict, "descr", "['\"]([^'\"]*)['\"]")
  if not descr then return nil, "it holds a structured array; save each field as an array of its own" end
  local byte_order, code = descr:match "^([<>|=]?)(.*)$"
  if not ELEMENT_TYPES[code] then
    return nil, ("its dtype '%s' is not an OpenCL scalar type"):format((descr:sub(1, 40):gsub("[^ -~]", "?")))
  end
  if byte_order == ">" and not code:find "1$" then
    return nil, "it is big-endian; save it after astype('<" .. code .. "')"
  end
  local nontrivial_axis_count = 0
  for _, extent in ipairs(shape) do
    nontrivial_axis_count = nontrivial_axis_count + (extent > 1 and 1 or 0)
  end
  if match_entry(dict, "fortran_order", "True") and nontrivial_axis_count > 1 then
    return nil, "it is in Fortran order; save it after numpy.ascontiguousarray"
  end
  return ELEMENT_TYPES[code]
end

---@param file_prefix string the start of the file, including the whole header
---@param path string the file name for error messages
---@param file_size integer
---@return string type
---@return integer[] shape
---@return integer data_start the position of the first byte after the header
---@return integer data_end
function npy.parse(file_prefix, path, file_size)
  local function raise_load_error(problem) return check.raise_error("cannot load '%s': %s", path, problem) end
  if file_prefix:sub(1, #MAGIC) ~= MAGIC then raise_load_error "it is not a NumPy .npy file" end
  local version = file_prefix:byte(#MAGIC + 1) or 1
  if version < 1 or version > 3 then
    raise_load_error(("its format version %d is unknown"):format(version))
  end
  local is_complete, dict, data_start =
    pcall(string.unpack, version == 1 and "<s2" or "<s4", file_prefix, #MAGIC + 3)
  if not is_complete and #file_prefix == file_size then
    raise_load_error "it is truncated within its header"
  end
  local shape = is_complete
      and #dict <= MAX_DICT_SIZE
      and match_entry(dict, "descr", "")
      and match_entry(dict, "fortran_order", "[TF]")
      and read_shape(dict)
    or raise_load_error "its header is damaged"
  local type, problem = read_type(dict, shape)
  if not type then return raise_load_error(problem), {}, 0, 0 end
  local expected_size, actual_size =
    npy.count_elements(shape) * core.measure_type(type), file_size - data_start + 1
  if expected_size > actual_size then
    local message = "it is truncated: its header claims %.0f bytes of data, and it holds %d"
    raise_load_error(message:format(expected_size, actual_size))
  end
  return type, shape, data_start, data_start + math.floor(expected_size) - 1
end

return npy

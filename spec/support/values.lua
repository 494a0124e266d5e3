-- The built-in element types, described independently of the library, with random values for each.
local values = {}

values.widths = { 1, 2, 3, 4, 8, 16 }

local function define_integer(name, format, min, max)
  local function get_random()
    local edge_values = { min, max, 0 }
    return edge_values[math.random(8)] or math.random(min, max)
  end
  return { name = name, format = format, size = string.packsize(format), min = min, max = max,
    get_random = get_random }
end

-- The random values of a floating-point type are exactly representable in that type.
local function define_floating_point(name, format, size, mantissa_bits, max_exponent)
  local function get_random()
    local max_mantissa = (1 << mantissa_bits) - 1
    return math.random(-max_mantissa, max_mantissa) * 2.0 ^ math.random(-max_exponent, max_exponent)
  end
  return { name = name, format = format, size = size, get_random = get_random }
end

values.scalars = {
  define_integer("char", "i1", -128, 127),
  define_integer("uchar", "I1", 0, 255),
  define_integer("short", "i2", -32768, 32767),
  define_integer("ushort", "I2", 0, 65535),
  define_integer("int", "i4", -2147483648, 2147483647),
  define_integer("uint", "I4", 0, 4294967295),
  define_integer("long", "i8", math.mininteger, math.maxinteger),
  define_integer("ulong", "i8", math.mininteger, math.maxinteger),
  define_floating_point("half", nil, 2, 11, 4),
  define_floating_point("float", "f", 4, 24, 60),
  define_floating_point("double", "d", 8, 53, 500),
}

function values.get_type_name(scalar, width) return scalar.name .. (width > 1 and width or "") end

-- Returns `count` random elements, nested and flat.
function values.make_random(scalar, width, count)
  local nested, flat = {}, {}
  for index = 1, count do
    local first = #flat + 1
    for _ = 1, width do flat[#flat + 1] = scalar.get_random() end
    nested[index] = width == 1 and flat[first] or table.move(flat, first, #flat, 1, {})
  end
  return nested, flat
end

-- Returns the device representation of the list `flat`. A 3-vector is padded to four components.
function values.pack_bytes(scalar, width, flat)
  local parts = {}
  for index, value in ipairs(flat) do
    local padding = width == 3 and index % 3 == 0 and scalar.size or 0
    parts[index] = string.pack(scalar.format, value) .. ("\0"):rep(padding)
  end
  return table.concat(parts)
end

-- Returns `count` elements of `list`, starting at the zero-based `offset`.
function values.get_slice(list, offset, count) return table.move(list, offset + 1, offset + count, 1, {}) end

-- Overwrites `list` with `data`, starting at the zero-based `offset`.
function values.set_slice(list, offset, data) return table.move(data, 1, #data, offset + 1, list) end

-- Returns the one-based indices of a box's elements in a list with the given pitches.
function values.get_box_indices(origin, region, row_pitch, slice_pitch)
  local indices = {}
  for z = origin[3] or 0, (origin[3] or 0) + (region[3] or 1) - 1 do
    for y = origin[2] or 0, (origin[2] or 0) + (region[2] or 1) - 1 do
      for x = origin[1], origin[1] + region[1] - 1 do
        indices[#indices + 1] = z * slice_pitch + y * row_pitch + x + 1
      end
    end
  end
  return indices
end

-- Returns the origin and region of a random box inside `extents`.
function values.make_random_box(extents)
  local origin, region = {}, {}
  for axis, extent in ipairs(extents) do
    region[axis] = math.random(extent)
    origin[axis] = math.random(0, extent - region[axis])
  end
  return origin, region
end

return values

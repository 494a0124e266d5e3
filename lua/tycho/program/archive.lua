-- The format of cache entries and of program:binary(): a header line, a checksum of the body, then the body,
-- which is one value. A value starts with a tag: "s" precedes a string with a 4-byte length, "i" an 8-byte
-- integer, and "t" keys and values up to an "e"; "y" and "n" are true and false. Numbers are little-endian.
-- The format and its table keys are released, so existing keys must keep their names and meanings.
local core = require "tycho.core"

local archive = {}

local HEADER = "TYCHO PROGRAM 1\n"
local CHECKSUM_SIZE, MAX_DEPTH = 32, 256

---@param value any
---@param parts string[]
local function encode_value(value, parts)
  if type(value) == "table" then
    parts[#parts + 1] = "t"
    for key, item in next, value do
      encode_value(key, parts)
      encode_value(item, parts)
    end
    parts[#parts + 1] = "e"
  elseif type(value) == "boolean" then
    parts[#parts + 1] = value and "y" or "n"
  else
    parts[#parts + 1] = type(value) == "string" and ("<c1s4"):pack("s", value) or ("<c1i8"):pack("i", value)
  end
end

---@param bytes string
---@param position integer
---@param depth integer
---@return any value
---@return integer next_position
local function decode_value(bytes, position, depth)
  local tag = bytes:sub(position, position)
  if tag == "s" then return ("<s4"):unpack(bytes, position + 1) end
  if tag == "i" then return ("<i8"):unpack(bytes, position + 1) end
  if tag == "y" or tag == "n" then return tag == "y", position + 1 end
  assert(tag == "t" and depth < MAX_DEPTH)
  local result = {}
  position = position + 1
  while bytes:sub(position, position) ~= "e" do
    local key, value_position = decode_value(bytes, position, depth + 1)
    result[key], position = decode_value(bytes, value_position, depth + 1)
  end
  return result, position + 1
end

-- The checksum detects corruption, but not a malformed writer, so the decoded value is validated too. Each
-- validator below raises or returns false for an invalid value.

local function is_string(value) return type(value) == "string" end

local function is_text(value) return is_string(value) and not value:find("\0", 1, true) end

local function is_count(value) return math.type(value) == "integer" and value >= 0 and value <= 1 << 40 end

local function is_one_of(value, choices)
  return (" " .. choices .. " "):find(" " .. value:match "^[%w_]+$" .. " ")
end

local function check_each(list, predicate)
  for i = 1, #list do assert(predicate(list[i])) end
  return type(list) == "table"
end

---@return any size
local function validate_type(description)
  if type(description) == "string" then
    return assert(is_text(description) and core.measure_type(description))
  end
  local size, align = description.size, description.align
  assert(description.name == nil or is_text(description.name))
  if description.element then
    size = is_count(description.count) and validate_type(description.element) * (description.count + 0.0)
    return assert(description.fields == nil and size <= 1 << 40 and math.tointeger(size))
  end
  assert(is_count(size) and is_count(align) and align > 0 and check_each(description.fields, function(field)
    return (is_text(field.name) or field.name == nil and field.type.fields) and is_count(field.offset)
      and field.offset + validate_type(field.type) <= size
  end))
  return size
end

local function is_valid_param(param)
  return is_text(param.name) and is_text(param.type)
    and is_one_of(param.kind, "value buffer local image sampler")
    and (param.element == nil and param.kind ~= "value" or validate_type(param.element))
    and (param.access == nil or is_one_of(param.access, "read write read_write"))
    and (param.image == nil or is_one_of(param.image, "1d 2d 3d 1d_array 2d_array"))
end

local function is_valid_kernel(kernel)
  return is_text(kernel.name) and is_text(kernel.symbol) and is_one_of(kernel.grouping, "split whole grouped")
    and (kernel.problem == nil or is_text(kernel.problem))
    and (kernel.bounds == nil or is_string(kernel.bounds)) and check_each(kernel, is_valid_param)
end

---@param body string
---@return tycho.program.Compiled|false
local function parse_body(body)
  local compiled, end_position = decode_value(body, 1, 1)
  for _, description in pairs(compiled.types) do validate_type(description) end
  return end_position == #body + 1 and is_text(compiled.devices) and is_text(compiled.flags)
    and is_string(compiled.log) and check_each(compiled.kernels, is_valid_kernel)
    and (compiled.binaries == nil or check_each(compiled.binaries, is_string) and #compiled.binaries > 0)
    and compiled
end

---Replaces analysis results from release 0.1.0, which may be unsafe, with conservative ones. A binary has no
---source that could be analyzed again.
---@param kernel tycho.program.Kernel
local function discard_unsafe_analysis(kernel)
  if kernel.is_fail_closed then return end
  if kernel.grouping == "split" then kernel.grouping = "whole" end
  for _, param in ipairs(kernel) do
    if param.kind == "buffer" and not param.constant then param.access = "read_write" end
  end
end

---@param compiled tycho.program.Compiled
---@return string
function archive.pack(compiled)
  local parts = {}
  encode_value(compiled, parts)
  local body = table.concat(parts)
  return HEADER .. core.compute_hash(body) .. body
end

---@param bytes string
---@return tycho.program.Compiled?
---@return string? error_message
function archive.unpack(bytes)
  if bytes:sub(1, #HEADER) ~= HEADER then
    return nil,
      bytes:find "^TYCHO PROGRAM %d+\n" and "the binary is from a later version of Tycho"
        or "this is not a binary from program:binary(), or it is damaged"
  end
  local body = bytes:sub(#HEADER + CHECKSUM_SIZE + 1)
  if bytes:sub(#HEADER + 1, #HEADER + CHECKSUM_SIZE) ~= core.compute_hash(body) then
    return nil, "the binary is damaged: its checksum is wrong"
  end
  local ok, compiled = pcall(parse_body, body)
  if not (ok and compiled) then return nil, "the binary is damaged: it does not describe a program" end
  for _, kernel in ipairs(compiled.kernels) do discard_unsafe_analysis(kernel) end
  return compiled
end

return archive

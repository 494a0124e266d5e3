-- Decides whether a variant of a kernel has written the right result.
local check = require "tycho.check"
local compare = require "tycho.workbench.compare"
local core = require "tycho.core"

---@alias tycho.workbench.Validator fun(snapshot: tycho.workbench.Snapshot): string?

---@param kernel tycho.Kernel
---@param expect table
---@return table<string, table> contents a copy, because an expected buffer may also be a kernel argument
local function read_expected(kernel, expect)
  local output_names, contents = {}, {}
  for _, param in ipairs(kernel.params) do
    output_names[param.name] = param.space == "global" and not param.const or nil
  end
  for name, data in next, expect do
    if not output_names[name] then
      check.raise_error(
        "'expect' has '%s', but the kernel writes only: %s",
        name,
        table.concat(check.get_sorted_keys(output_names), ", ")
      )
    elseif not compare.is_comparable(data) then
      check.raise_error("'expect.%s' must be a buffer, image or table, got %s", name,
        core.describe_value(data))
    end
    contents[name] = type(data) == "table" and data or data:read()
  end
  if not next(contents) then check.raise_error "'expect' is empty" end
  return contents
end

---Compares `memory` with the bytes `reference`. Both are decoded into values only if the bytes differ, since
---decoding is slow.
---@param memory tycho.Buffer|tycho.Image
---@param reference string
---@param tolerance tycho.Tolerance
---@return string?
local function compare_bytes(memory, reference, tolerance)
  local bytes = memory:read_bytes()
  if bytes == reference then return nil end
  if #bytes ~= #reference then return ("Expected %d bytes, got %d."):format(#reference, #bytes) end
  memory:write(reference)
  local expected = memory:read()
  memory:write(bytes)
  return compare.describe_differences(expected, memory, tolerance)
end

---Creates a result validator. Without `expect`, the first result that it sees becomes the reference.
---@param kernel tycho.Kernel
---@param expect table?
---@param tolerance tycho.Tolerance
---@return tycho.workbench.Validator validate returns a description of the mismatch, if there is one
return function(kernel, expect, tolerance)
  local problem = compare.check_tolerance(tolerance)
  if problem then check.raise_error("%s", problem) end
  local expected, references = expect and read_expected(kernel, expect), {}
  return function(snapshot)
    for _, entry in ipairs(snapshot) do
      local name, report = entry.name, nil
      if expected then
        report = expected[name] and compare.describe_differences(expected[name], entry.memory, tolerance)
      elseif references[name] then
        report = compare_bytes(entry.memory, references[name], tolerance)
      else
        references[name] = entry.memory:read_bytes()
      end
      if report then return ("a different result in '%s': %s"):format(name, report) end
    end
  end
end

-- The integer computations of one kernel as a graph, and its encoding for src/program/bounds.c, which
-- evaluates the graph. A node evaluates to an integer or is undefined; nil represents a node that is always
-- undefined. A condition is also a node, and is guaranteed to be true wherever it is defined.
local constant = require "tycho.source.preprocessor.constant"
local layout = require "tycho.source.frontend.layout"

local MAX_NODES, MAX_ACCESSES = 1024, 256

---@param words string
---@return table<string, integer>
local function assign_codes(words)
  local codes, count = {}, 0
  for word in words:gmatch "%S+" do codes[word], count = count, count + 1 end
  return codes
end

-- Saved program binaries contain these codes, so append new codes at the end.
local OPERATION_CODES = assign_codes [[argument constant global_size global_offset group_size global_id
  iteration convert + - * / % << >> & | ^ min max < <= == != when either]]
local SCALAR_CODES = assign_codes "char uchar short ushort int uint long ulong"

---@class tycho.bounds.Node
---@field operation string
---@field scalar string the integer type of the value, or of a comparison's operands
---@field left? tycho.bounds.Node
---@field right? tycho.bounds.Node
---@field immediate integer a constant, a dimension, a loop's depth, or a parameter's index and byte offset
---@field id integer greater than the ids of the operands
---@field is_varying boolean the value depends on the work-item or on a loop's iteration

---@class tycho.bounds.Access
---@field param integer counted from 1
---@field condition tycho.bounds.Node
---@field offset tycho.bounds.Node in bytes
---@field size integer in bytes
---@field is_write boolean
---@field line integer

---@class tycho.bounds.Graph
---@field nodes table<string, tycho.bounds.Node>
---@field node_count integer
---@field always tycho.bounds.Node the condition that always holds
---@field accesses tycho.bounds.Access[]
---@field access_keys table<string, tycho.bounds.Access>
local Graph = {}
Graph.__index = Graph

---@return tycho.bounds.Graph
function Graph.new()
  local self = setmetatable({ nodes = {}, node_count = 0, accesses = {}, access_keys = {} }, Graph)
  self.always = self:make_constant("int", 1)
  return self
end

---Creates a node, or returns an equal node that already exists.
---@param operation string
---@param scalar string
---@param left? tycho.bounds.Node
---@param right? tycho.bounds.Node
---@param immediate? integer
---@return tycho.bounds.Node
function Graph:make_node(operation, scalar, left, right, immediate)
  immediate = immediate or 0
  local key = ("%s %s %d %d %d"):format(operation, scalar, left and left.id or 0, right and right.id or 0,
    immediate)
  if not self.nodes[key] then
    self.node_count = self.node_count + 1
    self.nodes[key] = { operation = operation, scalar = scalar, left = left, right = right,
      immediate = immediate, id = self.node_count, is_varying = operation == "global_id"
        or operation == "iteration" or left and left.is_varying or right and right.is_varying or false }
  end
  return self.nodes[key]
end

---@param scalar string
---@param number integer wrapped into `scalar`
---@return tycho.bounds.Node
function Graph:make_constant(scalar, number)
  local bits, is_unsigned = layout.measure_integer(scalar)
  return self:make_node("constant", scalar, nil, nil,
    constant.make_value(number, bits or 64, is_unsigned).number)
end

---@param scalar string
---@param param integer counted from 1
---@param offset integer bytes into the parameter's value
---@return tycho.bounds.Node
function Graph:make_argument(scalar, param, offset)
  return self:make_node("argument", scalar, nil, nil, offset << 8 | param - 1)
end

---@param node? tycho.bounds.Node
---@return integer?
function Graph.get_constant(node) return node and node.operation == "constant" and node.immediate or nil end

---Nodes hold 64-bit values, extended by the sign of their type, so most conversions need no node.
---@param node? tycho.bounds.Node
---@param from string
---@param to string
---@return tycho.bounds.Node?
function Graph:convert(node, from, to)
  if not node or from == to then return node end
  if node.operation == "constant" then return self:make_constant(to, node.immediate) end
  local from_bits, is_from_unsigned = layout.measure_integer(from)
  local to_bits, is_to_unsigned = layout.measure_integer(to)
  if to_bits == 64 or to_bits > from_bits and (is_from_unsigned or not is_to_unsigned) then return node end
  return self:make_node("convert", to, node, node)
end

---@param operation string
---@param scalar string
---@param left? tycho.bounds.Node
---@param right? tycho.bounds.Node
---@return tycho.bounds.Node?
function Graph:apply(operation, scalar, left, right)
  if not (left and right) then return nil end
  local identity = (operation == "+" or operation == "-") and 0
    or (operation == "*" or operation == "/") and 1
  if Graph.get_constant(right) == identity then return left end
  if Graph.get_constant(left) == identity and (operation == "+" or operation == "*") then return right end
  return self:make_node(operation, scalar, left, right)
end

---Returns a node that equals `node` where `condition` is true. For two conditions, this is their conjunction.
---@param condition? tycho.bounds.Node
---@param node? tycho.bounds.Node
---@return tycho.bounds.Node?
function Graph:restrict(condition, node)
  if condition == self.always or condition == node then return node end
  return self:apply("when", "long", condition, node)
end

---@param left? tycho.bounds.Node
---@param right? tycho.bounds.Node
---@return tycho.bounds.Node? condition the conjunction of the two conditions
function Graph:conjoin(left, right) return right == self.always and left or self:restrict(left, right) end

---Returns a node that equals `left` where `left` is defined, and `right` elsewhere.
---@param left? tycho.bounds.Node
---@param right? tycho.bounds.Node
---@return tycho.bounds.Node?
function Graph:coalesce(left, right)
  if not (left and right) or left == right then return left or right end
  return self:make_node("either", "long", left, right)
end

---@param left? tycho.bounds.Node
---@param right? tycho.bounds.Node
---@return tycho.bounds.Node? condition the disjunction of the two conditions
function Graph:disjoin(left, right)
  return (left == self.always or right == self.always) and self.always or self:coalesce(left, right)
end

---@param access tycho.bounds.Access
function Graph:add_access(access)
  local key = ("%d %d %d %d"):format(access.param, access.condition.id, access.offset.id, access.size)
  if self.access_keys[key] or #self.accesses == MAX_ACCESSES then return end
  self.access_keys[key], self.accesses[#self.accesses + 1] = access, access
end

---Appends to `nodes` the nodes of `access` that are not in `is_listed`, unless the total would exceed
---MAX_NODES.
---@return boolean fits
local function collect_nodes(access, nodes, is_listed)
  local previous_count, stack = #nodes, { access.condition, access.offset }
  while stack[1] and #nodes <= MAX_NODES do
    local node = table.remove(stack)
    if not is_listed[node] then
      is_listed[node], nodes[#nodes + 1] = true, node
      stack[#stack + 1] = node.left
      stack[#stack + 1] = node.right
    end
  end
  if #nodes <= MAX_NODES then return true end
  for i = #nodes, previous_count + 1, -1 do nodes[i] = nil end
  return false
end

local MIN_DIFFERENCES = { ["<"] = 1, ["<="] = 0 }

---Finds the comparisons of a varying node with a uniform node, such as `i < n`, that the conditions of all
---`accesses` share.
---@return table<tycho.bounds.Node, tycho.bounds.Node> lower_limits indexed by the varying node
---@return table<tycho.bounds.Node, tycho.bounds.Node> upper_limits
local function find_limits(accesses)
  local counts, lower_limits, upper_limits = {}, {}, {}
  for _, access in ipairs(accesses) do
    local conjuncts, is_listed = { access.condition }, {}
    for _, node in ipairs(conjuncts) do
      if not is_listed[node] then
        is_listed[node], counts[node] = true, (counts[node] or 0) + 1
        if node.operation == "when" then
          table.move({ node.left, node.right }, 1, 2, #conjuncts + 1, conjuncts)
        elseif counts[node] == #accesses and MIN_DIFFERENCES[node.operation] and node.is_varying then
          if not node.left.is_varying then lower_limits[node.right] = node end
          if not node.right.is_varying then upper_limits[node.left] = node end
        end
      end
    end
  end
  return lower_limits, upper_limits
end

local function pack_limit(comparison, side, indices)
  if not comparison then return ("=I2I2"):pack(0, 0) end
  return ("=I2I2"):pack(indices[comparison[side]] + 1, MIN_DIFFERENCES[comparison.operation])
end

---Returns the sort key of `node`: argument nodes come first, and nodes that vary within a launch come last.
local function get_sort_rank(node) return node.operation == "argument" and 0 or node.is_varying and 2 or 1 end

---@param locate_line fun(line: integer): string, integer
---@return string? description nil if there is no access to check
function Graph:encode(locate_line)
  local nodes, is_listed, accesses = {}, {}, {}
  for _, access in ipairs(self.accesses) do
    if not collect_nodes(access, nodes, is_listed) then break end
    accesses[#accesses + 1] = access
  end
  if not accesses[1] then return nil end
  table.sort(nodes, function(a, b)
    if get_sort_rank(a) ~= get_sort_rank(b) then return get_sort_rank(a) < get_sort_rank(b) end
    return a.id < b.id
  end)
  local parts, indices = { ("=I4I4"):pack(#nodes, #accesses) }, {}
  local lower_limits, upper_limits = find_limits(accesses)
  for i, node in ipairs(nodes) do
    indices[node] = i - 1
    parts[#parts + 1] = ("=i8I2I2c4c4BBxx"):pack(node.immediate, indices[node.left] or 0,
      indices[node.right] or 0, pack_limit(lower_limits[node], "left", indices),
      pack_limit(upper_limits[node], "right", indices), OPERATION_CODES[node.operation],
        SCALAR_CODES[node.scalar])
  end
  local files, file_offsets, files_size = {}, {}, 0
  for _, access in ipairs(accesses) do
    local file, line = locate_line(access.line)
    if not file_offsets[file] then
      files[#files + 1], file_offsets[file], files_size = file .. "\0", files_size, files_size + #file + 1
    end
    parts[#parts + 1] = ("=i8I4I4I2I2I2Bx"):pack(access.size, file_offsets[file], line & 0xffffffff,
      access.param - 1, indices[access.condition], indices[access.offset], access.is_write and 1 or 0)
  end
  return table.concat(parts) .. table.concat(files)
end

return Graph

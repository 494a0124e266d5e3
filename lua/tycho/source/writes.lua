-- Finds the pointer parameters that a kernel may write through, regardless of `const`. A pointer is tracked
-- through variables, arguments and return values; a pointer that escapes in any other way counts as written.
local functions = require "tycho.source.writes.functions"
local may_write_through = require "tycho.source.writes.pointer_use"
local scan = require "tycho.source.preprocessor.scan"
local syntax = require "tycho.source.frontend.syntax"

---A pointer variable, or the return value of a function.
---@class tycho.source.PointerNode
---@field fn? tycho.source.Function the function that declares the variable
---@field name string
---@field sources tycho.source.PointerNode[] the nodes whose pointers may be assigned to this node
---@field is_written? boolean

---@class tycho.source.PointerGraph
---@field program tycho.source.Functions
---@field functions_by_name table<string, tycho.source.Function[]>
---@field nodes table<any, table<string, tycho.source.PointerNode>> by function; key false has return values
---@field queue tycho.source.PointerNode[]
---@field callers? table<string, tycho.source.Function[]>
local Graph = {}
Graph.__index = Graph

---@param name string
---@return tycho.source.Function[]
function Graph:get_functions(name)
  if not self.functions_by_name[name] then
    self.functions_by_name[name] = {}
    for i, item in ipairs(self.program.definitions[name] or {}) do
      self.functions_by_name[name][i] = self.program:read_function(name, item)
    end
  end
  return self.functions_by_name[name]
end

---@param name string
---@return tycho.source.Function[] callers the functions that name the function `name`
function Graph:get_callers(name)
  if not self.callers then
    self.callers = {}
    for caller, items in pairs(self.program.definitions) do
      for i, fn in ipairs(self:get_functions(caller)) do
        for _, token in ipairs(items[i].body) do
          local callers = self.program.definitions[token.text] and (self.callers[token.text] or {})
          if callers and callers[#callers] ~= fn then
            self.callers[token.text], callers[#callers + 1] = callers, fn
          end
        end
      end
    end
  end
  return self.callers[name] or {}
end

---@param fn tycho.source.Function? nil for the result of the function `name`
---@param name string
---@param source tycho.source.PointerNode
function Graph:add_edge(fn, name, source)
  local nodes = self.nodes[fn or false] or {}
  self.nodes[fn or false] = nodes
  if not nodes[name] then
    nodes[name] = { fn = fn, name = name, sources = {} }
    self.queue[#self.queue + 1] = nodes[name]
  end
  table.insert(nodes[name].sources, source)
end

---@param callee string
---@param position integer
---@param source tycho.source.PointerNode
function Graph:add_argument(callee, position, source)
  local callees = self:get_functions(callee)
  source.is_written = source.is_written or not callees[1]
  for _, fn in ipairs(callees) do
    local name = fn.params[position]
    if fn.pointers[name] then
      self:add_edge(fn, name --[[@as string]], source)
    else
      source.is_written = true
    end
  end
end

---Classifies the uses of `node` in `fn`.
---@param node tycho.source.PointerNode
---@param fn tycho.source.Function
function Graph:add_uses(node, fn)
  local targets = {
    add_variable = function(name) self:add_edge(fn, name, node) end,
    add_argument = function(callee, position) self:add_argument(callee, position, node) end,
    add_result = function() self:add_edge(nil, fn.name, node) end,
  }
  node.is_written = node.is_written or fn.is_opaque
  for _, first in ipairs(fn.uses[node.name] or {}) do
    if node.is_written then return end
    local last = node.fn and first or fn.texts[first + 1] == "(" and fn.matching_brackets[first + 1]
    if not last or may_write_through(self.program, fn, first, last, targets) then node.is_written = true end
  end
end

---Sets `is_written` on every node whose pointer may reach a write.
function Graph:find_writes()
  local written_nodes = {}
  for _, node in ipairs(self.queue) do
    for _, fn in ipairs(node.fn and { node.fn } or self:get_callers(node.name)) do self:add_uses(node, fn) end
    written_nodes[#written_nodes + 1] = node.is_written and node or nil
  end
  for _, node in ipairs(written_nodes) do
    for _, source in ipairs(node.sources) do
      if not source.is_written then source.is_written, written_nodes[#written_nodes + 1] = true, source end
    end
  end
end

---@class tycho.source.PointerParam
---@field kernel_name string
---@field position integer from 1

---@param text string
---@param params tycho.source.PointerParam[]
---@return tycho.source.PointerNode[] roots one for each of `params`
local function analyze_params(text, params)
  local graph = setmetatable({ program = functions.build_index(text), functions_by_name = {}, nodes = {},
    queue = {} }, Graph)
  local roots = {}
  for i, param in ipairs(params) do
    roots[i] = { name = param.kernel_name, sources = {} }
    graph:add_argument(param.kernel_name, param.position, roots[i])
  end
  graph:find_writes()
  return roots
end

---@param text string inlined source
---@param params tycho.source.PointerParam[]
---@param flags? string the compiler's options
---@return boolean[] is_written for each of `params`
return function(text, params, flags)
  local ok, roots, is_written = false, nil, {}
  if syntax.is_supported(text, flags) then ok, roots = scan.try(analyze_params, text, params) end
  for i = 1, #params do is_written[i] = not ok or roots[i].is_written == true end
  return is_written
end

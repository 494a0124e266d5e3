-- Determines from the source whether each kernel needs work-groups ("grouped"), needs a single launch
-- ("whole"), or may be split into several launches ("split"). A kernel is split only if all the code that it
-- reaches is recognized.
local builtins = require "tycho.source.frontend.builtins"
local scan = require "tycho.source.preprocessor.scan"
local syntax = require "tycho.source.frontend.syntax"

local GROUPINGS = { "split", "whole", "grouped" }
local SPLIT, WHOLE, GROUPED = 1, 2, 3

local KEYWORD_LEVELS = { ["local"] = GROUPED, __local = GROUPED, asm = WHOLE, __asm = WHOLE, __asm__ = WHOLE,
  __tycho_unknown = WHOLE }

-- Maps each built-in function to the launch restriction (level) that it requires: "split", "whole" or
-- "grouped". A name that ends in _ or Z is a prefix.
local FUNCTION_LEVELS, MAX_PREFIX_LENGTH = {}, 32
for level, prefixes in pairs {
  [GROUPED] = [[get_local_ get_group_id get_num_groups get_enqueued_ get_sub_group_ get_num_sub_groups
    get_max_sub_group_size work_group_ sub_group_ intel_sub_group_ intel_work_group_ async_work_group_
    wait_group_events barrier]],
  [WHOLE] = [[get_global_size get_global_offset get_global_linear_id get_work_dim enqueue_kernel
    __builtin_amdgcn_ __builtin_IB_ __nvvm_ __spirv_ __ockl_ _Z]],
} do
  for prefix in prefixes:gmatch "%S+" do FUNCTION_LEVELS[prefix] = level end
end

---@param name string the name of a function that the source does not define
---@return integer? level nil if the name is unknown
local function get_call_level(name)
  if FUNCTION_LEVELS[name] then return FUNCTION_LEVELS[name] end
  if builtins.is_independent_of_launch(name) then return SPLIT end
  for prefix_end in name:gmatch "[_Z]()" do
    if prefix_end > MAX_PREFIX_LENGTH then break end
    local level = FUNCTION_LEVELS[name:sub(1, prefix_end - 1)]
    if level then return level end
  end
  return nil
end

---Returns the position of the first identifier that equals `word`, or starts with it if `is_prefix`. A plain
---search is faster than a pattern.
local function find_name(text, word, is_prefix, from)
  local position = text:find(word, from, true)
  while position do
    if text:find("^%f[%w_]", position) and (is_prefix or not text:find("^[%w_]", position + #word)) then
      return position
    end
    position = text:find(word, position + 1, true)
  end
end

---Returns the highest level that any identifier in `text` requires. This is an upper bound, unless tokens are
---pasted.
local function estimate_level(text)
  local max_level = SPLIT
  for _, words in ipairs { KEYWORD_LEVELS, FUNCTION_LEVELS } do
    for word, level in pairs(words) do
      if level > max_level and find_name(text, word, words == FUNCTION_LEVELS, 1) then max_level = level end
    end
  end
  return max_level
end

---Returns the level of each node that the kernels reach: the maximum over the names reachable from the node.
---@return table<tycho.source.Node, integer>
local function find_levels(graph, kernel_names)
  local queue, dependents, levels, updated_nodes, call_levels = {}, {}, {}, {}, {}
  local function visit_node(node, dependent)
    if not dependents[node] then queue[#queue + 1], dependents[node] = node, {} end
    dependents[node][#dependents[node] + 1] = dependent
  end
  for _, name in ipairs(kernel_names) do
    if graph[name] then visit_node(graph[name]) end
  end
  for _, node in ipairs(queue) do
    local level = SPLIT
    for _, dependency in ipairs(node) do visit_node(dependency, node) end
    for name, is_called in pairs(node.names) do
      local target = graph[name]
      if target and (is_called or target.is_type) then visit_node(target, node) end
      if is_called and (not target or target.is_overloaded) then
        call_levels[name] = call_levels[name] or get_call_level(name) or false
        -- A name at the end of a macro's body is treated as a variable, because any macro that is followed by
        -- an argument list has already been expanded.
        local is_known = target or node.macro_names and node.macro_names[name]
          or is_called == "last" and node.macro
        level = math.max(level, call_levels[name] or is_known and SPLIT or WHOLE)
      end
      if KEYWORD_LEVELS[name] then level = math.max(level, KEYWORD_LEVELS[name]) end
    end
    levels[node], updated_nodes[#updated_nodes + 1] = level, level > SPLIT and node or nil
  end
  for _, node in ipairs(updated_nodes) do
    for _, dependent in ipairs(dependents[node]) do
      if levels[dependent] < levels[node] then
        levels[dependent], updated_nodes[#updated_nodes + 1] = levels[node], dependent
      end
    end
  end
  return levels
end

---@param text string inlined source
---@param kernel_names string[]
---@param flags? string the compiler's options
---@return table<string, { grouping: "grouped"|"whole"|"split" }>
return function(text, kernel_names, flags)
  local ok, graph = false, nil
  if syntax.is_supported(text, flags) then
    ok, graph = scan.try(require "tycho.source.usage.references", text)
  end
  local levels, result, fallback = ok and find_levels(graph, kernel_names), {}, nil
  for _, name in ipairs(kernel_names) do
    local level = levels and levels[graph[name]]
    if levels and graph.__tycho_unknown then level = math.max(level or WHOLE, WHOLE) end
    if not level then fallback = fallback or math.max(estimate_level(text), WHOLE) end
    result[name] = { grouping = GROUPINGS[level or fallback] }
  end
  return result
end

-- Finds the names that each function and typedef uses, through macros and in every branch that may be live.
local State = require "tycho.source.preprocessor.state"
local builtins = require "tycho.source.frontend.builtins"
local lexer = require "tycho.source.preprocessor.lexer"
local macros = require "tycho.source.preprocessor.macros"
local outline = require "tycho.source.frontend.outline"
local scan = require "tycho.source.preprocessor.scan"
local syntax = require "tycho.source.frontend.syntax"

local byte, find = string.byte, string.find
local OPEN_PARENTHESIS, CLOSE_PARENTHESIS = byte("()", 1, 2)
local EMPTY, NODE_COST = {}, 8 -- NODE_COST is measured in tokens
local TAG_KEYWORDS = builtins.TAG_KEYWORDS

---Whether each name may be called. "last" marks a name that ends the text, so that a call may follow it.
---@alias tycho.source.Names table<string, boolean|"last">

---A node of the reference graph: a function, a typedef, a macro or a segment of a function body.
---@class tycho.source.Node
---@field names tycho.source.Names
---@field [integer] tycho.source.Node the nodes that this node references
---@field macro_names? table<string, true> those of `names` that are macros on every device
---@field macro? tycho.source.Macro
---@field is_type? boolean
---@field is_overloaded? boolean
---@field is_opaque? boolean the node reaches a macro that must be expanded

---Finds the identifiers in `text`. One may be called if it is followed by a parenthesis, by an identifier
---(which may be a macro for a parenthesis), or by the end of `text`.
---@return tycho.source.Names
local function find_names(text)
  text = syntax.remove_literals(text)
  local names = {}
  local is_tag = false
  for name, end_position in text:gmatch "([%w_$\128-\255]+)%s*()" do
    if names[name] ~= true then
      local char = byte(text, end_position)
      names[name] = not char and "last" or not is_tag and (char == OPEN_PARENTHESIS
        or char == CLOSE_PARENTHESIS and find(text, "^[%s)]*%(", end_position) ~= nil
        or char ~= nil and char > 64 and find(text, "^[%a_\128-\255]", end_position) ~= nil)
    end
    is_tag = TAG_KEYWORDS[name]
  end
  return names
end

---Returns the names in the body of `macro`, or false if the macro must be expanded: it pastes, drops or calls
---an argument, or is function-like and ends in a name that a second argument list could call.
local function summarize_macro(macro)
  local text = macro.text or ""
  local names = not find(text, "#", 1, true) and find_names(text)
  for param in pairs(macro.params or {}) do
    if not names or names[param] ~= false then return false end
    names[param] = nil
  end
  for _, is_called in pairs(macro.params and names or EMPTY) do
    if is_called == "last" then return false end
  end
  return names
end

---@param macro tycho.source.Macro
---@return boolean
local function ends_in_name(macro)
  local name = (macro.text or ""):reverse():match "^[%s)]*([%w_$\128-\255]+)"
  name = name and name:reverse()
  return name ~= nil and not find(name, "^%d") and not builtins.is_keyword(name)
end

---@class tycho.source.Linker
---@field definitions table<string, tycho.source.Macro|false>
---@field summaries table<tycho.source.Macro, tycho.source.Names|false>
---@field nodes table<tycho.source.Macro, tycho.source.Node> cached until a name in `watched_names` changes
---@field watched_names table<string, true>
---@field expansions table<string, string|false> expanded macro invocations, cached until any macro changes
local Linker = {}
Linker.__index = Linker

---@param state tycho.source.State
function Linker.new(state)
  local self = setmetatable({ definitions = state.macros, summaries = {}, nodes = {}, watched_names = {},
    expansions = {} }, Linker)
  function state.on_change(name)
    if self.watched_names[name] then self.nodes, self.watched_names = {}, {} end
    if next(self.expansions) then self.expansions = {} end
  end
  return self
end

function Linker:add_macro(macro)
  if self.summaries[macro] == nil then self.summaries[macro] = summarize_macro(macro) end
  macros.charge_budget(self.definitions, NODE_COST + #(macro.text or "") // 4)
  local summary = self.summaries[macro]
  local node = { names = summary or find_names(macro.text), is_opaque = not summary, macro = macro }
  for name in pairs(node.names) do self.watched_names[name] = true end
  self.nodes[macro] = node
  return node
end

---Creates a node for `names`, linked to the nodes of the macros among them.
---@param names tycho.source.Names
---@return tycho.source.Node
function Linker:link_names(names)
  local definitions, nodes = self.definitions, self.nodes
  local queue, dependents, opaque_nodes = { { names = names } }, {}, {}
  for _, node in ipairs(queue) do
    for name, is_called in pairs(node.names) do
      local macro = definitions[name]
      if macro then
        if (macro.is_always_defined or not macro.alternatives) and name ~= (node.macro or EMPTY).name then
          node.macro_names = node.macro_names or {}
          node.macro_names[name] = true
        end
        for _, alternative in ipairs(macro.alternatives or { macro }) do
          if alternative then
            -- The callee is the last name of the macro's body, which only the expansion reveals.
            if is_called == true and not alternative.params and ends_in_name(alternative) then
              opaque_nodes[#opaque_nodes + 1] = node
            end
            if not nodes[alternative] then queue[#queue + 1] = self:add_macro(alternative) end
            local dependency = nodes[alternative]
            node[#node + 1], dependents[dependency] = dependency, dependents[dependency] or {}
            table.insert(dependency.is_opaque and opaque_nodes or dependents[dependency], node)
          end
        end
      end
    end
  end
  for _, node in ipairs(opaque_nodes) do
    local new_nodes = not node.is_opaque and dependents[node] or EMPTY
    table.move(new_nodes, 1, #new_nodes, #opaque_nodes + 1, opaque_nodes)
    node.is_opaque = true
  end
  return queue[1]
end

---Returns the expansion of the macro invocation `call`; false if it fails or has alternatives.
function Linker:expand_call(call)
  if self.expansions[call] == nil then
    local ok, tokens = scan.try(macros.expand, self.definitions, call)
    for _, token in ipairs(ok and tokens or EMPTY) do ok = ok and not token.is_marker end
    self.expansions[call] = ok and " " .. lexer.join_tokens(tokens) .. " "
  end
  return self.expansions[call]
end

---Expands only the invocations of opaque macros, which are a small part of most bodies and often repeat.
---@return string? text nil if an invocation cannot be expanded in isolation
function Linker:expand_calls(text)
  local parts, from = {}, 1
  text = syntax.remove_literals(text)
  for position, name in text:gmatch "()([%w_$\128-\255]+)" do
    local node = position >= from and self.nodes[self.definitions[name] or false]
    if node and node.is_opaque then
      local end_position = position + #name
      while end_position and find(text, "^%s*%(", end_position) do
        end_position = text:match("^%s*%b()()", end_position)
      end
      local expansion = end_position
        and self:expand_call(text:sub(position --[[@as integer]], end_position - 1))
      if not expansion then return nil end
      macros.charge_budget(self.definitions, #expansion // 4)
      parts[#parts + 1], from = text:sub(from, position - 1) .. expansion, end_position
    end
  end
  return table.concat(parts) .. text:sub(from)
end

---@return tycho.source.Node
function Linker:resolve_text(text)
  local node = self:link_names(find_names(text))
  if not node.is_opaque then return node end
  local expanded = self:expand_calls(text)
  local expanded_node = expanded and self:link_names(find_names(expanded))
  if expanded_node and not expanded_node.is_opaque then return expanded_node end
  local ok, tokens = scan.try(macros.expand, self.definitions, text)
  if ok then
    node = { names = find_names(lexer.join_tokens(tokens)) }
    -- A name before a preprocessor marker (lexer.OPEN, OR or CLOSE) may have its argument list after the
    -- marker. If the name is a macro, the expander has missed that invocation.
    for i = 1, #tokens - 1 do
      if tokens[i + 1].is_marker and tokens[i].is_identifier then node.names[tokens[i].text] = true end
      if tokens[i + 1].is_marker and not tokens[i].is_expansion_disabled
        and self.definitions[tokens[i].text] then
        node[#node + 1] = self:link_names { [tokens[i].text] = true }
        ok = ok and not node[#node].is_opaque
      end
    end
  end
  if not ok then node.names[lexer.UNKNOWN] = true end
  return node
end

---@param text string inlined source
---@return table<string, tycho.source.Node> graph for each function and typedef
return function(text)
  local state, nodes, graph = State.new_opencl(), {}, {}
  local linker = Linker.new(state)
  local items = syntax.read_recognized_items(text, state, function(item, body)
    nodes[item] = nodes[item] or {}
    if find(body, "[%w_$\128-\255]") then table.insert(nodes[item], linker:resolve_text(body)) end
  end)
  for _, item in ipairs(items) do
    local node = nodes[item] or {}
    for _, name in ipairs(item.has_body and item.names or outline.list_typedef_names(item)) do
      node.names = node.names or find_names(lexer.join_tokens(item))
      graph[name] = graph[name] or { names = EMPTY, is_type = not item.has_body }
      graph[name].is_overloaded = graph[name].is_overloaded or node.names.overloadable ~= nil
      table.insert(graph[name], node)
    end
  end
  return graph
end

-- Detects source that the compiler accepts but the analyses would misread. For such source, no launch is
-- split, and every `global` pointer is assumed to be written through.
local builtins = require "tycho.source.frontend.builtins"
local outline = require "tycho.source.frontend.outline"
local reader = require "tycho.source.preprocessor.reader"
local scan = require "tycho.source.preprocessor.scan"

local syntax = {}

-- Digraphs, trigraphs and universal character names, each as a plain substring.
local ALTERNATIVE_SPELLINGS = { "<%", "%>", "<:", ":>", "%:", "??", "\\u", "\\U" }

---Replaces each string and character literal with 0.
---@param text string without comments
---@return string
function syntax.remove_literals(text)
  if not text:find('"', 1, true) and not text:find("'", 1, true) then return text end
  local parts, from, position = {}, 1, text:find "[\"']"
  while position do
    parts[#parts + 1], from = text:sub(from, position - 1), scan.skip_comment_or_literal(text,
      position) --[[@as integer]]
    position = text:find("[\"']", from)
  end
  return table.concat(parts, " 0 ") .. " 0 " .. text:sub(from)
end

local function has_alternative_spelling(text)
  for _, spelling in ipairs(ALTERNATIVE_SPELLINGS) do
    if text:find(spelling, 1, true) then return true end
  end
  return false
end

---@param text string inlined source
---@param flags? string the compiler's options
---@return boolean
function syntax.is_supported(text, flags)
  -- C++ calls functions implicitly, and the other options add source or change macros.
  for option in (flags or ""):gmatch "%S+" do
    if option:find "%+%+" or option:find "^%-%-?include" or option:find "^%-imacros" then return false end
  end
  -- The trigraph for a backslash can extend a comment or a literal.
  if text:find("??/", 1, true) then return false end
  if text:find("_Pragma", 1, true) and text:find '_Pragma%s*%(%s*"%s*p%l+_macro' then return false end
  return not (has_alternative_spelling(text)
    and has_alternative_spelling(syntax.remove_literals(scan.remove_comments(text) or text)))
end

---@param item tycho.source.Item
---@return boolean
local function has_unattributed_code(item)
  for i, token in ipairs(item) do
    local previous = i > 1 and item[i - 1].text
    if token.text == "^" and (previous == "=" or previous == "(") then return true end -- a block literal
    if token.text == "{" and not (item.is_data or item.may_define_type) then return true end
  end
  return false
end

---Returns the top-level items of `text`. Raises an error if the source cannot be parsed, or if an item
---contains code that belongs to no function with a known name. The other parameters are those of
---`outline.read`.
---@param text string inlined source
---@param state tycho.source.State
---@param on_body? fun(item: tycho.source.Item, text: string)
---@param keeps_bodies? boolean
---@return tycho.source.Item[]
function syntax.read_recognized_items(text, state, on_body, keeps_bodies)
  local unit = reader.new_unit(text)
  local items = outline.read(unit, state, on_body, keeps_bodies).items
  local typedefs = {}
  for _, item in ipairs(items) do
    local is_recognized = not has_unattributed_code(item)
    for _, name in ipairs(item.has_body and item.names or {}) do
      is_recognized = is_recognized and not typedefs[name] and not builtins.is_keyword(name)
    end
    if not is_recognized then
      unit.raise_error(item.line, "the form of this declaration is not recognized")
    end
    for _, name in ipairs(outline.list_typedef_names(item)) do typedefs[name] = true end
  end
  return items
end

return syntax

-- Queries a device's compiler for macros and layouts that the source alone does not determine. Each query
-- costs one build.
local State = require "tycho.source.preprocessor.state"
local layout = require "tycho.source.frontend.layout"
local lexer = require "tycho.source.preprocessor.lexer"
local macros = require "tycho.source.preprocessor.macros"
local scan = require "tycho.source.preprocessor.scan"

local device = {}

---@alias tycho.source.Probe fun(source: string, count: integer): integer[]

local KERNEL_HEADER = "__kernel void tycho_probe(__global long *tycho_out) {"
local DISABLE_WARNINGS = '#pragma clang diagnostic ignored "-Weverything"\n'
local MAX_SPELLING_LENGTH = 96
local UNQUERIED_NAMES = lexer.make_set "__LINE__ __FILE__ __COUNTER__ __VA_ARGS__ __VA_OPT__"

local SPELLING_HELPERS = DISABLE_WARNINGS .. ([[
#define TYCHO_QUOTE(x) #x
#define TYCHO_SPELL(x) TYCHO_QUOTE(x)
void tycho_spell(__global long *out, __constant char *text) {
  for (int i = 0; i < %d && text[i]; i++) out[i] = text[i];
}]]):format(MAX_SPELLING_LENGTH)

local function list_compiler_constants(text)
  local names, seen = {}, {}
  for name in text:gmatch "%f[%w_][%u_][%u%d_]+%f[^%w_]" do
    if not seen[name] and not UNQUERIED_NAMES[name] and State.is_compiler_name(name) then
      names[#names + 1] = name
    end
    seen[name] = true
  end
  return names
end

local function decode_macro(name, results, offset)
  local chars = {}
  for i = 1, MAX_SPELLING_LENGTH do
    chars[i] = results[offset + i] ~= 0 and string.char(results[offset + i] & 255) or ""
  end
  local body = chars[MAX_SPELLING_LENGTH] == "" and table.concat(chars):match "^%((.*)%)$"
  return body and body ~= name and macros.parse(name .. " " .. body) or nil
end

---Returns a constructor of the preprocessor state that the device's compiler has. The probe kernel contains
---the unit's directives, and reports the branches taken and the values of the predefined constants.
---@param unit tycho.source.Unit
---@param probe tycho.source.Probe
---@return fun(): tycho.source.State
function device.query_state(unit, probe)
  local names, lines, result_indices = list_compiler_constants(unit.text), {}, {}
  for i, name in ipairs(names) do
    lines[i] = ("#ifdef %s\ntycho_spell(tycho_out + %d, TYCHO_SPELL((%s)));\n#endif"):format(name,
      (i - 1) * MAX_SPELLING_LENGTH, name)
  end
  local result_count = #names * MAX_SPELLING_LENGTH + 1
  for _, directive in ipairs(unit.directives) do
    local keyword, nesting_change = directive.keyword, scan.NESTING_CHANGES[directive.keyword]
    if nesting_change or keyword == "define" or keyword == "undef" or keyword == "pragma"
      and directive.arguments:find "^%a+_macro" then
      local name, line = unit.locate_line(directive.line)
      lines[#lines + 1] = ("#line %d %s\n#%s %s"):format(line, scan.quote_string(name), keyword,
        directive.arguments)
    end
    if nesting_change and nesting_change >= 0 then
      lines[#lines + 1] = ("tycho_out[%d] = 1;"):format(result_count)
      result_count = result_count + 1
      result_indices[directive] = result_count
    end
  end
  local source = ("%s\n%s\nfor (int i = 0; i < %d; i++) tycho_out[i] = 0;\n%s\n}\n"):format(SPELLING_HELPERS,
    KERNEL_HEADER, result_count, table.concat(lines, "\n"))
  local results = probe(source, result_count)
  return function()
    local state = State.new()
    state.branch_results = {}
    for directive, result_index in pairs(result_indices) do
      state.branch_results[directive] = results[result_index] == 1
    end
    for i, name in ipairs(names) do
      state.macros[name] = decode_macro(name, results, (i - 1) * MAX_SPELLING_LENGTH)
    end
    return state
  end
end

---@class tycho.source.LayoutChecks
---@field typedefs string[]
---@field seen table<tycho.source.Type, true>
---@field [integer] { owner: tycho.source.Type, description: string, expression: string, expected: integer }

local function add_check(checks, owner, description, expected, expression, ...)
  checks[#checks + 1] = { owner = owner, description = description, expected = expected,
    expression = expression:format(...) }
end

local function add_typeof_typedef(checks, expression, ...)
  local name = "tycho_type" .. #checks.typedefs
  table.insert(checks.typedefs, ("typedef __typeof__(%s) %s;"):format(expression:format(...), name))
  return name
end

---Adds checks of the computed layout of `type`, which the probe kernel names `spelling`. A failed check is
---reported for `owner`.
local function add_type_checks(checks, type, spelling, owner, label)
  local canonical = layout.strip_aliases(type)
  if canonical.size then
    add_check(checks, owner, "size of " .. label, canonical.size, "sizeof(%s)", spelling)
  end
  if canonical.kind == "builtin" and canonical.name then
    add_check(checks, owner, ("compatibility of %s with %s"):format(label, canonical.name), 1,
      "__builtin_types_compatible_p(%s, %s)", spelling, canonical.name)
  elseif canonical.kind == "array" then
    add_type_checks(checks, canonical.target, add_typeof_typedef(checks, "(*(%s *)0)[0]", spelling), owner,
      label .. "[0]")
  elseif canonical.kind == "pointer" and owner.kind ~= "record"
    and layout.strip_aliases(canonical.target).size then
    add_type_checks(checks, canonical.target, add_typeof_typedef(checks, "*(%s)0", spelling), owner,
      "*" .. label)
  elseif canonical.fields then
    if not checks.seen[type] then
      add_check(checks, canonical, "alignment of " .. label, select(2, layout.measure_type(type)),
        "__alignof__(%s)", spelling)
    end
    local members = checks.seen[canonical] and {} or layout.list_members(canonical)
    checks.seen[type], checks.seen[canonical] = true, true
    for _, member in ipairs(members) do
      local path = label .. "." .. member.name
      add_check(checks, canonical, "offset of " .. path, member.offset, "__builtin_offsetof(%s, %s)",
        spelling, member.name)
      if member.type.size ~= 0 then
        add_type_checks(checks, member.type,
          add_typeof_typedef(checks, "((%s *)0)->%s", spelling, member.name), canonical, path)
      end
    end
    if owner ~= canonical then
      add_check(checks, canonical, "size of " .. label, canonical.size, "sizeof(%s)", spelling)
    end
  end
end

---Compares the computed layouts of the named `types`, and of their members, with the device's layouts.
---@param declarations tycho.source.Declarations
---@param types tycho.source.Type[]
---@param probe tycho.source.Probe
---@return table<tycho.source.Type, string> refuted an error message for each type that differs
---@return integer address_size
function device.confirm_layouts(declarations, types, probe)
  local checks, expressions, undef_lines = { typedefs = {}, seen = {} }, { "sizeof(size_t)" }, {}
  for _, type in ipairs(types) do add_type_checks(checks, type, type.name, type, type.name) end
  for i, check in ipairs(checks) do expressions[i + 1] = check.expression end
  local kernel = ("%s\n__constant long tycho_values[] = {\n%s };\n%s\n%s }\n"):format(
    table.concat(checks.typedefs, "\n"), table.concat(expressions, ",\n"), KERNEL_HEADER,
    ("for (int i = 0; i < %d; i++) tycho_out[i] = tycho_values[i];"):format(#expressions))
  for name in kernel:gmatch "[%w_]+" do -- a later macro may have the name of a field
    if declarations.state.macros[name] and not undef_lines[name] then
      undef_lines[#undef_lines + 1], undef_lines[name] = "#undef " .. name .. "\n", true
    end
  end
  kernel = '\n#line 1 "<layout probe>"\n' .. table.concat(undef_lines) .. kernel
  local ok, results = scan.try(probe, DISABLE_WARNINGS .. declarations.get_stripped_text() .. kernel,
    #expressions)
  -- The source builds faster without function bodies, but stripping them can cut a macro invocation that
  -- spans directives.
  if not ok then results = probe(DISABLE_WARNINGS .. declarations.unit.text .. kernel, #expressions) end
  local mismatches = {}
  for i, check in ipairs(checks) do
    if results[i + 1] ~= check.expected and not mismatches[check.owner] then
      local message = ("the device gives %d as the %s, but the source implies %d"):format(results[i + 1],
        check.description, check.expected)
      mismatches[check.owner] = declarations:format_error(message, check.owner.line or 1)
    end
  end
  return mismatches, results[1]
end

return device

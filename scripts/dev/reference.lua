-- Prints docs/reference.md, from the definitions in lua/meta. `make docs` runs it.
local api = require "scripts.dev.definitions"

local INTRODUCTION = [[
# API reference

<!-- Generated from lua/meta by `make docs`. Edit those files instead. -->

The [guide](guide.md) has the rules that all calls share. A call marked **blocks** waits for the device
or the compiler; the others return immediately, with [a few exceptions](guide.md#what-blocks). For
completion and type checks in an editor, add `lua/meta` to the Lua language server's `workspace.library`.
]]
local RECEIVERS =
  { tycho = "cl", ["tycho.Context"] = "ctx", ["tycho.HostArray"] = "host", ["tycho.Math"] = "cl.math" }

local lines = { INTRODUCTION }
local function write_line(format, ...) lines[#lines + 1] = format:format(...) end

local function get_title(name) return name == "tycho" and "Module" or name:match "[^.]*$" end
local function format_link(name) return ("[%s](#%s)"):format(get_title(name), get_title(name):lower()) end

local function format_type(type) return (type:gsub("[|<[]", "\\%0"):gsub("tycho%.[%w_.]+", format_link)) end

local function format_cell(text) return (text:gsub("\n", " "):gsub("|", "\\|")) end

local function write_fields(fields)
  local rows = {}
  for _, field in ipairs(fields) do
    local name = field.name == "[integer]" and "[1]`, `[2]`, `..." or field.name
    local row = "| `%s` | %s%s | %s |"
    if name ~= "[string]" then
      rows[#rows + 1] =
        row:format(name, format_type(field.type), field.is_optional and "?" or "", format_cell(field.text))
    end
  end
  if not rows[1] then return end
  write_line("| field | type | description |\n|---|---|---|\n%s\n", table.concat(rows, "\n"))
end

local function write_function(class, entry)
  local argument_list, items = "", {}
  for i, param in ipairs(entry.params) do
    local argument_text = (i > 1 and ", " or "") .. param.name
    if param.is_optional then argument_text = (i > 1 and " [%s]" or "[%s]"):format(argument_text) end
    argument_list = argument_list .. argument_text
    items[i] = ("- `%s`: %s. %s"):format(param.name, format_type(param.type), param.text)
  end
  for _, result in ipairs(entry.returns) do
    local name = result.name and " `" .. result.name .. "`:" or ""
    items[#items + 1] = ("- returns%s %s. %s"):format(name, format_type(result.type), result.text)
  end
  local receiver = RECEIVERS[class.name] or get_title(class.name):lower()
  local blocking_label = entry.is_blocking and " **blocks**" or ""
  local separator = entry.is_method and ":" or "."
  write_line("#### `%s%s%s(%s)`%s\n", receiver, separator, entry.name, argument_list, blocking_label)
  if entry.text ~= "" then write_line("%s\n", entry.text) end
  if items[1] then
    write_line("%s\n", ((table.concat(items, "\n") .. "\n"):gsub("%. \n", "\n"):gsub("\n$", "")))
  end
end

local function write_class(class, level)
  write_line("%s %s\n", level, get_title(class.name))
  if class.text ~= "" then write_line("%s\n", class.text) end
  local parents = {}
  for i, parent in ipairs(class.parents) do
    parents[i] = format_link(parent)
  end
  if parents[1] then write_line("Includes the members of %s.\n", table.concat(parents, " and ")) end
  write_fields(class.fields)
  for _, entry in ipairs(class.functions) do
    write_function(class, entry)
  end
end

local objects, tables, contents_links = {}, {}, {}
for _, class in ipairs(api.classes) do
  local is_object = class.functions[1] or class.parents[1] == "tycho.Object" or RECEIVERS[class.name]
  table.insert(is_object and objects or tables, class)
  contents_links[#contents_links + 1] = is_object and format_link(class.name) or nil
end
write_line("%s ·\n[Tables](#tables) ·\n[Type names](#type-names)\n", table.concat(contents_links, " ·\n"))
for _, class in ipairs(objects) do
  write_class(class, "##")
end

write_line "## Tables\n\nOptions, results and small values. A `?` marks a field that may be absent.\n"
table.sort(tables, function(a, b) return a.name < b.name end)
for _, class in ipairs(tables) do
  write_class(class, "###")
end

write_line "## Type names\n"
for _, alias in ipairs(api.aliases) do
  write_line(
    "### %s\n\n%s%s\n",
    get_title(alias.name),
    format_type(alias.type),
    alias.text ~= "" and "\n\n" .. alias.text or ""
  )
end
io.write(table.concat(lines, "\n"))

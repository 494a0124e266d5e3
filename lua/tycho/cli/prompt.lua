-- The interactive prompt.
local call_user_code = require "tycho.cli.script.call"
local cl = require "tycho"
local complete_line = require "tycho.cli.prompt.complete"
local load_history = require "tycho.cli.prompt.history"
local format_value = require "tycho.cli.prompt.show"

local function start_session()
  if _G.cl == nil then rawset(_G, "cl", cl) end
  local ok, ctx = pcall(function() return rawget(_G, "ctx") or cl.default() end)
  local info = not ok and require "tycho.core".get_raised_error(ctx)
  if ok then rawset(_G, "ctx", ctx) end
  print(("Tycho %s (%s). Tab completes, and Ctrl-D leaves."):format(cl.version, _VERSION))
  print(
    ok and "cl is the module, and ctx is " .. format_value(ctx)
      or "There is no ctx: " .. (info and info.message or ctx)
  )
end

---Each entry is a separate chunk, so a leading `local` is removed to make code pasted from a script work.
---@param text string
---@return function? chunk
---@return string? error_message
local function compile_entry(text)
  local names, assignment = text:match "^%s*local%s+([%w_%s,<>]+)(=.*)$"
  local global_statement = names and names:gsub("%b<>", "") .. assignment
    or text:match "^%s*local%s+(function%s.*)$"
  local chunk = load("return " .. text, "=stdin", "t", _G) or global_statement
    and load(global_statement, "=stdin", "t", _G)
  if chunk then return chunk end
  return load(text, "=stdin", "t", _G)
end

---@param read_line fun(prompt: string): string?
---@return function|false|nil chunk nil at the end of the input
---@return string? error_message
local function read_entry(read_line)
  local text = read_line "> "
  while text do
    local chunk, error_message = compile_entry(text)
    if chunk then return chunk end
    local continuation = error_message and error_message:find "<eof>$" and read_line ">> "
    if not continuation then return false, error_message end
    text = text .. "\n" .. continuation
  end
end

---@param ... any
local function print_results(...)
  local texts = table.pack(...)
  for i = 1, texts.n do
    texts[i] = format_value(texts[i])
  end
  if texts.n > 0 then print(table.concat(texts, "\t")) end
end

---@param host tycho.cli.Host
---@param editor tycho.cli.Editor?
---@return fun(prompt: string): string?
local function make_line_reader(host, editor)
  local add_to_history = editor and load_history(editor)
  return function(prompt)
    host.catch_interrupt(true)
    if not (editor and add_to_history) then
      io.stdout:write(prompt):flush()
      return io.stdin:read "l"
    end
    io.stdout:flush()
    local line = editor:read(prompt, complete_line)
    line = line and line:gsub("\n$", "")
    if line and line:find "%S" then add_to_history(line) end
    return line
  end
end

---@param host tycho.cli.Host
---@return boolean is_success
return function(host)
  start_session()
  local editor <close> = host.is_interactive and host.new_editor and host.new_editor() or nil
  local read_line = make_line_reader(host, editor)
  while true do
    local ok, chunk, error_message = pcall(read_entry, read_line)
    if not ok and not host.was_interrupted() then return call_user_code(nil, chunk) end
    if not ok or chunk == nil then print() end
    if ok and chunk == nil then return true end
    if ok and not chunk then call_user_code(nil, error_message) end
    if ok and chunk then call_user_code(function()
      print_results(chunk())
      cl.poll()
    end) end
  end
end

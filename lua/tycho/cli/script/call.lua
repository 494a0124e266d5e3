-- Calls the user's code, and reports its errors.

---@param error_value any
local function add_traceback(error_value)
  local metatable = debug.getmetatable(error_value)
  if type(error_value) ~= "string" and metatable and metatable.__tostring then
    return tostring(error_value)
  end
  local is_text = type(error_value) == "string" or type(error_value) == "number"
  local text = is_text and tostring(error_value) or ("(error object is a %s value)"):format(type(error_value))
  local frames = debug.traceback("", 2):gsub("\n\t%[C%]: in function 'xpcall'\n\t%[tycho%] command%..*$", "")
  -- The library's own stack frames are of no use to a script's author.
  frames = frames:gsub("\n\t%[tycho%] [^\n]*", "")
  return text .. frames:gsub("\n\t%[C%]: in field 'fail'.-(\n\t[^(])", "%1", 1)
end

---Calls `chunk` with the remaining arguments, and reports any error. Also accepts the nil and error message
---that a failed `load` returns.
---@param chunk function?
---@param ... any the arguments of `chunk`, or the error message if `chunk` is nil
---@return boolean is_success
return function(chunk, ...)
  local ok, error_value = false, ...
  if chunk then
    ok, error_value = xpcall(chunk, add_traceback, ...)
  end
  if not ok then
    io.stdout:flush()
    io.stderr:write("tycho: ", tostring(error_value), "\n")
  end
  return ok
end

-- cl.error_info, which parses any error string that a script passes to it. The library itself does not parse
-- errors: it calls core.get_raised_error.
local module = {}

---@param err any
---@return tycho.ErrorInfo?
function module.error_info(err)
  if type(err) ~= "string" then return nil end
  local headline, code, log = (err .. "\n"):match "^(.-) %[(CL_[%u%d_]+)%]\n(.*)$"
  if not headline then return nil end
  local operation, message = headline:match "^([%a][%w_.: ]-): (.*)$"
  if not operation or operation:find ":%d+$" then
    -- A coroutine.wrap prepends its own source position to the message.
    repeat
      headline = headline:match "^.-:%d+: (.*)$"
    until not headline or not headline:find "^[^ ]-:%d+: "
    operation, message = (headline or ""):match "^(.-): (.*)$"
  end
  log = log:gsub("\n?stack traceback:\n.*$", ""):gsub("\n$", "")
  return operation
    and { operation = operation, code = code, message = message, log = log ~= "" and log or nil }
end

return module

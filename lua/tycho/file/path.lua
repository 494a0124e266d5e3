-- The syntax of file paths. Windows also has drive letters, and backslashes as separators.
local core = require "tycho.core"

local path = {}

local IS_WINDOWS = core.is_windows()
local SEPARATOR = IS_WINDOWS and "[/\\]" or "/"

---@param text string
---@return boolean
function path.is_absolute(text)
  return text:find("^" .. SEPARATOR) ~= nil or IS_WINDOWS and text:find "^%a:" ~= nil
end

---Returns the part up to and including the last separator, or nil if there is none.
---@param text string
---@return string?
function path.get_prefix(text) return text:match("^.*" .. SEPARATOR) end

---Returns the part before the last separator, or nil if there is none.
---@param text string
---@return string?
function path.get_directory(text) return text:match("^(.+)" .. SEPARATOR) or path.get_prefix(text) end

---@param text string
---@return string
function path.get_name(text) return text:sub(#(path.get_prefix(text) or "") + 1) end

---Returns the directory for Tycho's files of one kind, or nil if the environment names none.
---@param xdg_variable string the variable that names the parent directory on Linux
---@param home_directory string the default of that variable, relative to HOME
---@param windows_name string the name under LOCALAPPDATA/tycho
---@return string?
function path.get_user_directory(xdg_variable, home_directory, windows_name)
  if IS_WINDOWS then
    local application_data = core.getenv "LOCALAPPDATA"
    return application_data and application_data .. "\\tycho\\" .. windows_name
  end
  local parent, home = core.getenv(xdg_variable), core.getenv "HOME"
  return parent and parent .. "/tycho" or home and home .. "/" .. home_directory .. "/tycho"
end

return path

-- Finds the files that a script names, in the script's directory or in the working directory.
local check = require "tycho.check"
local core = require "tycho.core"
local paths = require "tycho.file.path"

local locate = {}

---@param path string?
---@return string
function locate.get_directory(path) return path and paths.get_directory(path) or "." end

---@param directory string
---@param path string
---@return string
function locate.resolve_path(directory, path)
  return (paths.is_absolute(path) or directory == ".") and path or directory .. "/" .. path
end

---An optional callback that receives the path and contents of each file that a program depends on.
---@type fun(path: string, contents: string|false)?
locate.on_file = nil

---@param path string
---@return string? contents
---@return string? problem
function locate.read_dependency(path)
  local contents, problem = core.read_file(path)
  if locate.on_file then locate.on_file(path, contents or false) end
  return contents, problem
end

---Reads the file `path`. Kernel source (`is_source`) is searched for in the script's directory first. A data
---file is searched for in the working directory first, where `save` writes it.
---@param path any
---@param is_source boolean
---@param max_size? integer the maximum number of bytes to read
---@return string contents
---@return string path
---@return integer size
function locate.read(path, is_source, max_size)
  local script_relative_path =
    locate.resolve_path(locate.get_directory((core.get_caller())), check.expect_string(path, "the path"))
  local first_path, second_path =
    is_source and script_relative_path or path, is_source and path or script_relative_path
  -- A script may load and then save the same data file, so only source files are reported to `on_file`.
  local read = is_source and locate.read_dependency or core.read_file
  local contents, problem, size = read(first_path, max_size)
  if contents then return contents, first_path, size or #contents end
  -- If the first file exists but is unreadable, the file of the same name in the other directory must not be
  -- used.
  local exists = select(2, core.identify_file(first_path))
  if exists or first_path == second_path then
    check.raise_error("cannot read '%s': %s", first_path, problem)
  end
  local other_contents, _, other_size = read(second_path, max_size)
  other_contents =
    other_contents or check.raise_error("cannot read '%s' or '%s': %s", first_path, second_path, problem)
  return other_contents, second_path, other_size or #other_contents
end

return locate

-- The disk cache of compiled programs. Any I/O error or invalid entry counts as a cache miss.
local archive = require "tycho.program.archive"
local check = require "tycho.check"
local core = require "tycho.core"
local paths = require "tycho.file.path"

local cache = {}

local MAX_FILE_COUNT = 2000
local TEMPORARY_MAX_AGE_SECONDS = 3600

local embedder_directory = core.get_settings().cache_folder

---@return string|false
local function get_default_directory()
  if embedder_directory ~= nil then return embedder_directory end
  local override = core.getenv "TYCHO_CACHE"
  if override then return override ~= "off" and override end
  return paths.get_user_directory("XDG_CACHE_HOME", ".cache", "cache") or false
end

local directory, size_limit = get_default_directory(), 256 << 20

---Implements cl.cache.
---@param options? tycho.CacheOptions
---@return tycho.CacheOptions
function cache.cache(options)
  options = check.read_options(options, { folder = "string or boolean", limit = "number" })
  if options.folder == true or options.folder == "" then
    check.raise_error "'folder' must be a path, or false"
  end
  if embedder_directory ~= nil and options.folder and options.folder ~= embedder_directory then
    check.raise_error "this program has chosen the cache directory, so a script can only turn the cache off"
  end
  local new_size_limit = check.expect_size(options.limit or size_limit, "'limit'")
  if options.folder ~= nil then
    directory = options.folder and check.expect_string(options.folder, "'folder'")
  end
  size_limit = new_size_limit
  return { folder = directory, limit = size_limit }
end

---@param key string
local function get_entry_path(key) return ("%s/%s.program"):format(directory, key) end

---@param key string
---@return tycho.program.Compiled?
function cache.load(key)
  local bytes = directory and core.read_file(get_entry_path(key))
  local compiled = bytes and archive.unpack(bytes)
  if not compiled or compiled.key ~= key then return nil end
  core.touch_file(get_entry_path(key))
  return compiled
end

---Removes the least recently used entries beyond the limits, and the temporary files of killed writers. Other
---files in the directory are left unchanged.
local function evict_entries()
  local files = core.list_directory(directory --[[@as string]]) or {}
  table.sort(files, function(a, b) return a.modified > b.modified end)
  local total_size, entry_count = 0, 0
  for _, file in ipairs(files) do
    local is_entry = #file.name == 40 and file.name:find "^%x+%.program$"
    if is_entry then
      total_size, entry_count = total_size + file.size, entry_count + 1
    end
    local is_abandoned =
      file.name:find "^%.tycho%-%x+$" and files[1].modified - file.modified > TEMPORARY_MAX_AGE_SECONDS
    if is_abandoned or is_entry and (total_size > size_limit or entry_count > MAX_FILE_COUNT) then
      core.remove_file(directory .. "/" .. file.name)
    end
  end
end

---@param compiled tycho.program.Compiled
function cache.store(compiled)
  if not directory or not compiled.key then return end
  local bytes = archive.pack(compiled)
  if #bytes <= size_limit and pcall(core.make_directory, directory) then
    pcall(core.write_file, get_entry_path(compiled.key), bytes)
  end
  evict_entries()
end

---@return boolean
function cache.is_enabled() return directory ~= false end

return cache

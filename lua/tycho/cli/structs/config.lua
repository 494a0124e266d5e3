-- Reads and checks the YAML or JSON file that configures tycho structs.
local document = require "tycho.cli.structs.document"
local scan = require "tycho.source.preprocessor.scan"

local config = {}

local MAX_BYTES, MAX_TEXT_LENGTH = 1 << 20, 4096
local NULL = document.NULL
local BOOLEANS = { ["true"] = true, yes = true, on = true, ["false"] = false, no = false, off = false }

local function is_text(value)
  return type(value) == "string" and #value <= MAX_TEXT_LENGTH and not value:find "%c"
end

local function make_pattern_parser(pattern)
  return function(value) return is_text(value) and value:find(pattern) and value or nil end
end

local function parse_dotted_name(value)
  return is_text(value) and (value .. "."):gsub("[%a_][%w_]*%.", "") == "" and value or nil
end

local function parse_boolean(value) return BOOLEANS[tostring(value):lower()] end

local function parse_integer(value) return math.tointeger(tonumber(value)) end

local function parse_strings(value)
  local list = type(value) == "table" and value or { value }
  for key, item in pairs(list) do
    if math.type(key) ~= "integer" or not is_text(item) or item == "" then return nil end
  end
  return list
end

local function parse_pack(value)
  local size = parse_integer(value)
  return size and size >= 0 and size <= 128 and size & size - 1 == 0 and size or nil
end

local LANGUAGES = { csharp = "csharp", cs = "csharp", ["c#"] = "csharp", c = "c", lua = "lua", luals = "lua" }

---For each key, a description of the valid values, and a function that returns the parsed value or nil.
config.rules = {
  input = { "a path or a list of paths", parse_strings },
  include = { "a directory or a list of directories", parse_strings },
  define = { "a list of NAME=VALUE", parse_strings },
  lang = { "csharp, c or lua", function(value) return LANGUAGES[tostring(value):lower()] end },
  namespace = { "a name such as Game.Compute", parse_dotted_name },
  pack = { "0 or a power of two up to 128", parse_pack },
  unsafe_vectors = { "true or false", parse_boolean },
  output = { "a path, or a table of folder, single_file and file_name", make_pattern_parser "." },
  ["output.folder"] = { "a path", make_pattern_parser "." },
  ["output.single_file"] = { "true or false", parse_boolean },
  ["output.file_name"] = { "a file's name", make_pattern_parser "[^/]$" },
}

local MAPPING_RULES = {
  cs = { "a C# type's name", make_pattern_parser "^[%a_][%w_.<>]*$" },
  import = { "a C# namespace", function(value)
    return parse_dotted_name(tostring(value):match "^using (.*);$" or value)
  end },
  size = { "a number of bytes", function(value)
    return (parse_integer(value) or 0) > 0 and parse_integer(value) or nil
  end },
}

local function get_sorted_keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end

local function format_value(value)
  local text = type(value) == "table" and "a table" or tostring(value):gsub("%c", " ")
  return #text > 60 and text:sub(1, 60) .. "..." or text
end

---Decodes and validates `text`. Errors have the form "line: message".
local function parse_settings(text, decode)
  local root = decode(text)

  local function raise_error(key, message)
    local position = 1 -- decoded tables have no line numbers, so `text` is searched for each part of the key
    for part in key:gmatch "[^.]+" do
      position = text:find("%f[%w_]" .. part:gsub("%p", "%%%0") .. "[\"']?%s*:", position) or position
    end
    error(("%d: %s"):format(scan.count_newlines(text, 1, position) + 1, message), 0)
  end

  local function check_value(rules, key, value, prefix)
    local rule, name = rules[key], prefix .. format_value(key)
    if not rule then
      raise_error(name, ("unknown key '%s'; the keys are %s%s"):format(name,
        table.concat(get_sorted_keys(rules), ", "), rules == config.rules and ", mappings" or ""))
    end
    if value == NULL then return nil end
    local checked = rule[2](value)
    if checked ~= nil then return checked end
    raise_error(name, ("'%s' must be %s, got %s"):format(name, rule[1],
      type(value) == "string" and "'" .. format_value(value) .. "'" or format_value(value)))
  end

  local function parse_mapping(name, value)
    local result, fields = {}, type(value) == "table" and value or { cs = value }
    for _, key in ipairs(get_sorted_keys(fields)) do
      result[key] = check_value(MAPPING_RULES, key, fields[key], "mappings." .. name .. ".")
    end
    return result.cs and result
      or raise_error("mappings." .. name, ("the mapping of '%s' needs 'cs'"):format(name))
  end

  if type(root) ~= "table" or root[1] then
    raise_error("", "expected keys and values, such as input: kernels.cl")
  end
  local result = { mappings = {} }
  for _, key in ipairs(get_sorted_keys(root)) do
    local value = root[key]
    if key == "mappings" then
      if value ~= NULL and (type(value) ~= "table" or value[1]) then
        raise_error(key, "'mappings' must be a table of types")
      end
      for _, name in ipairs(value ~= NULL and get_sorted_keys(value) or {}) do
        result.mappings[name] = parse_mapping(format_value(name), value[name])
      end
    elseif key == "output" and type(value) == "table" then
      for _, subkey in ipairs(get_sorted_keys(value)) do
        local name = "output." .. subkey
        result[name] = check_value(config.rules, name, value[subkey], "")
      end
    else
      result[key] = check_value(config.rules, key, value, "")
    end
  end
  return result
end

local function is_deep_equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for _, side in ipairs { a, b } do
    for key in pairs(side) do
      if not is_deep_equal(a[key], b[key]) then return false end
    end
  end
  return true
end

---Parses `text` with each plausible tab width, and raises if the valid results differ.
local function parse_yaml_settings(text)
  local settings, first_error
  for _, expanded_text in ipairs(document.expand_tabs(text)) do
    local ok, result = scan.try(parse_settings, expanded_text, document.decode_yaml)
    if ok and settings and not is_deep_equal(settings, result) then
      error(("%d: the meaning depends on the width of a tab; indent with only tabs or only spaces"):format(
        scan.count_newlines(text, 1, (text:find "%f[^\n\0] *\t") or 1) + 1), 0)
    end
    settings, first_error = settings or ok and result, first_error or not ok and result
  end
  return settings or error(first_error, 0)
end

---@param content string
---@param path string
---@return table<string, any> settings indexed by the keys of `config.rules`, plus `mappings`
function config.parse(content, path)
  if #content > MAX_BYTES then
    error(("%s:1: a config has at most %d MiB"):format(path, MAX_BYTES >> 20), 0)
  end
  local text, error_message, line = scan.normalize_text(content)
  if not text then error(("%s:%d: %s"):format(path, line, error_message), 0) end
  text = text:gsub("\194\160", " ") -- no-break spaces, as pasted from a web page
  local is_json = path:lower():find "%.json$"
  local ok, result = scan.try(is_json and parse_settings or parse_yaml_settings, text, document.decode_json)
  return ok and result or error(path .. ":" .. result, 0)
end

return config

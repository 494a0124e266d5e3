-- Decodes the text of a YAML or JSON file into tables. Errors have the form "line: message".
local scan = require "tycho.source.preprocessor.scan"

local document = {}

local MAX_NESTING = 20
local NULLS = { [""] = true, ["~"] = true, null = true, Null = true, NULL = true }

---The sentinel for a null value.
document.NULL = function() end

local function raise_error(line, format, ...) error(line .. ": " .. format:format(...), 0) end

---The parsers' messages seldom name the cause, so the error quotes the line too.
local function raise_syntax_error(text, line, language, message)
  local line_start = 1
  for _ = 2, line do line_start = (text:find("\n", line_start, true) or #text) + 1 end
  local excerpt = text:match("^[ \t]*(%C*)", line_start):sub(1, 60)
  raise_error(line, "bad %s: %s%s", language, message, excerpt ~= "" and ", in: " .. excerpt or "")
end

---The decoder would keep only the last value of a repeated key.
---@param text string valid JSON
local function check_unique_keys(text)
  local masked_text, key_sets = text:gsub("\\.", "__"), {}
  local index = masked_text:find '[{}"]'
  while index do
    local character, last_index = masked_text:sub(index, index), index
    if character == '"' then
      last_index = masked_text:find('"', index + 1, true) --[[@as integer]]
      if masked_text:find("^%s*:", last_index + 1) then
        local key, keys = text:sub(index + 1, last_index - 1), key_sets[#key_sets]
        if keys[key] then
          raise_error(scan.count_newlines(text, 1, index) + 1, "the key '%s' is given twice", key)
        end
        keys[key] = true
      end
    elseif character == "{" then
      table.insert(key_sets, {})
    else
      table.remove(key_sets)
    end
    index = masked_text:find('[{}"]', last_index + 1)
  end
end

---@param text string may have comments
---@return any value
function document.decode_json(text)
  local json = require "cjson"
  text = scan.remove_comments(text) or text
  if not text:find "%S" then return document.NULL end
  local ok, value = scan.try(json.decode, text)
  if not ok then
    local position = math.tointeger(tonumber(value:match "character (%d+)")) or 1
    local comma_position = text:sub(1, position):match "(),%s*[]}]$"
    raise_syntax_error(text, scan.count_newlines(text, 1, comma_position or position) + 1, "JSON",
      comma_position and "no comma may follow the last item" or value:gsub(" at character.*", ""))
  end
  check_unique_keys(text)
  local function replace_nulls(item)
    for key, child in pairs(type(item) == "table" and item or {}) do item[key] = replace_nulls(child) end
    return item == json.null and document.NULL or item
  end
  return replace_nulls(value)
end

---Every scalar stays a string, so that the namespace `No` and the directory `010` are not converted.
---@param text string indented with spaces
---@return any value
function document.decode_yaml(text)
  local parser, anchors = require "yaml".parser(text), {}

  local function read_event()
    local ok, event = scan.try(parser)
    if ok then return event, event.start_mark.line + 1 end
    raise_syntax_error(text, tonumber(event:match "line: (%d+)" or 1), "YAML",
      event:gsub("%s*at document.*", ""))
  end

  local function read_value(depth)
    local event, line = read_event()
    local kind, value = event.type, {}
    if depth > MAX_NESTING then raise_error(line, "the values nest more than %d deep", MAX_NESTING) end
    if kind == "ALIAS" then
      return anchors[event.anchor]
        or raise_error(line, "bad YAML: there is no anchor '%s'", event.anchor), line
    elseif kind == "SCALAR" then
      value = event.style == "PLAIN" and NULLS[event.value] and document.NULL or event.value
    elseif kind == "SEQUENCE_START" then
      for item in function() return read_value(depth + 1) end do value[#value + 1] = item end
    elseif kind == "MAPPING_START" then
      for key, key_line in function() return read_value(depth + 1) end do
        if type(key) ~= "string" then raise_error(key_line, "a key must be a name") end
        if value[key] then raise_error(key_line, "the key '%s' is given twice", key) end
        value[key] = read_value(depth + 1)
      end
    else
      return nil
    end
    if event.anchor then anchors[event.anchor] = value end
    return value, line
  end

  local result = document.NULL ---@type any
  repeat
    local event, line = read_event()
    local value = event.type == "DOCUMENT_START" and read_value(1) or document.NULL
    if value ~= document.NULL then
      if result ~= document.NULL then raise_error(line, "the file has a second document") end
      result = value
    end
  until event.type == "STREAM_END"
  return result
end

local function expand_indentation(text, width)
  return (text:gsub("%f[^\n\0][ \t]+", function(indent)
    local column = 0
    for blank in indent:gmatch "." do column = column + (blank == " " and 1 or width - column % width) end
    return (" "):rep(column)
  end))
end

---YAML forbids tabs in indentation, but real files have them. Mixed with spaces, their width is ambiguous.
---@param text string
---@return string[] texts `text` with each plausible tab width, the most likely first
function document.expand_tabs(text)
  local min_indent ---@type integer?
  for spaces in text:gmatch "%f[^\n\0]\t*( +)[^ #\n]" do min_indent = math.min(min_indent or 8, #spaces) end
  local texts = { expand_indentation(text, min_indent or 2) }
  for _, width in ipairs(min_indent and texts[1] ~= text and { 2, 4, 8 } or {}) do
    texts[#texts + 1] = width ~= min_indent and expand_indentation(text, width) or nil
  end
  return texts
end

return document

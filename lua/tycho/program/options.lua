-- Parses a program's options into those that Tycho applies (macros, include directories) and compiler flags.
local check = require "tycho.check"

local OPTION_TYPES = { define = "table", include = "string or table", fast_math = "boolean", std = "string",
  options = "string", indirect = "boolean" }

---@class tycho.program.Settings
---@field define string[][] the name and the value of each macro
---@field include string[]
---@field is_indirect? boolean the guarded kernels are built together with the program
---@field flags string the options that are passed to the compiler

---Formats `number` as an exact C constant, independently of the locale. A Lua float becomes a double.
---@param number number
local function format_number(number)
  if number == math.mininteger and math.type(number) == "integer" then
    return "(-9223372036854775807L - 1)"
  end
  if number ~= number then return "NAN" end
  local text
  if math.type(number) == "integer" then
    text = ("%d"):format(number)
  elseif math.abs(number) == math.huge then
    text = number < 0 and "-INFINITY" or "INFINITY"
  else
    for digits = 15, 17 do
      text = ("%." .. digits .. "g"):format(number):gsub("[^%de+-]+", ".")
      if tonumber(text) == number then break end
    end
    if not text:find "[.e]" then text = text .. ".0" end
  end
  return text:find "^%-" and "(" .. text .. ")" or text
end

---@param defines table
---@return string[][]
local function list_defines(defines)
  for name, value in next, defines do
    check.expect_string(name, "each name in 'define'")
    check.expect_type(value, "number or string or boolean", "the define '" .. name .. "'")
  end
  local list = {}
  for _, name in ipairs(check.get_sorted_keys(defines)) do
    local value = defines[name]
    if value then
      local text = value == true and "1" or math.type(value) and format_number(value) or value
      list[#list + 1] = { name, text }
    end
  end
  return list
end

---@param text string
---@return string[]
local function split_words(text)
  local words, word, quote = {}, nil, nil
  for character in (text .. " "):gmatch "." do
    if character == quote then
      quote = nil
    elseif not quote and character:find "[\"']" then
      quote, word = character, word or ""
    elseif quote or character:find "%S" then
      word = (word or "") .. character
    else
      words[#words + 1], word = word, nil
    end
  end
  if quote then check.raise_error("'options' has an unclosed %s", quote) end
  return words
end

---Moves -I and -D options of `text` to `settings`, and the others to `flags`. Drivers misparse paths with
---spaces, and Tycho's source analysis must see every macro.
---@param text string
---@param settings tycho.program.Settings
---@param flags string[]
local function parse_raw_options(text, settings, flags)
  local words, i = split_words(text), 1
  while words[i] do
    local letter, value = words[i]:match "^%-([DI])(.*)$"
    if value == "" then
      i, value = i + 1, words[i + 1] or check.raise_error("'options' ends in -%s", letter)
    end
    if letter == "I" then
      table.insert(settings.include, value)
    elseif letter == "D" then
      table.insert(settings.define, { value:match "^[^=]*", value:match "=(.*)$" or "1" })
    else
      flags[#flags + 1] = words[i]
    end
    i = i + 1
  end
end

---@param options any
---@return tycho.program.Settings
return function(options)
  options = check.read_options(options, OPTION_TYPES)
  local settings = {
    define = list_defines(options.define or {}),
    include = check.expect_string_list(options.include or {}, "'include'"),
    is_indirect = options.indirect,
  }
  local flags = { "-cl-kernel-arg-info" }
  if options.std and not (options.std:find "^CL%d%.%d$" or options.std:find "^CLC%+%+[%d.]*$") then
    check.raise_error("'std' must be like 'CL1.2' or 'CL3.0', got '%s'", options.std)
  end
  flags[#flags + 1] = options.std and "-cl-std=" .. options.std
  flags[#flags + 1] = options.fast_math and "-cl-fast-relaxed-math" or nil
  if options.options then
    parse_raw_options(check.expect_string(options.options, "'options'"), settings, flags)
  end
  settings.flags = table.concat(flags, " ")
  return settings
end

-- Adds assert.raises(words, fn, ...) and assert.mentions(words, text).
-- `words` is a string or a list of them, matched as plain text in any case. An inner list means "any of".
local luassert = require "luassert"
local say = require "say"

local function contains_word(text, word)
  if type(word) ~= "table" then return text:lower():find(tostring(word):lower(), 1, true) ~= nil end
  for _, choice in ipairs(word) do
    if contains_word(text, choice) then return true end
  end
  return false
end

local function find_missing_word(text, words)
  for _, word in ipairs(type(words) == "table" and words or { words }) do
    if not contains_word(text, word) then
      word = type(word) == "table" and table.concat(word, "' or '") or word
      return ("Expected '%s' in:\n%s"):format(word, text)
    end
  end
end

local function register_assertion(name, get_failure_message)
  local key = "assertion." .. name
  say:set(key .. ".positive", "%s")
  say:set(key .. ".negative", "Expected assert." .. name .. " to fail.%s")
  luassert:register("assertion", name, function(_, arguments)
    local failure_message, result = get_failure_message(table.unpack(arguments, 1, arguments.n))
    arguments[1], arguments.n, arguments.nofmt = failure_message or "", 1, { true }
    return failure_message == nil, { result }
  end, key .. ".positive", key .. ".negative")
end

register_assertion("mentions", function(words, text) return find_missing_word(tostring(text), words) end)

register_assertion("raises", function(words, fn, ...)
  local ok, message = pcall(fn, ...)
  if ok then return "Expected an error. " .. (find_missing_word("(no error)", words) or "") end
  if type(message) ~= "string" then return "Expected a string as the error, got " .. tostring(message) end
  -- The error's position is removed, so that a file name or line number never matches a word.
  return find_missing_word((message:gsub("^[^%s:]+:%d+: ", "")), words), message
end)

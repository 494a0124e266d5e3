-- Usage: port_to_lua55.lua SOURCE_DIRECTORY OUTPUT_DIRECTORY
-- Copies Debian's Lua 5.4 modules for use on Lua 5.5, where the first variable of a `for` loop is read-only.
-- Each loop that assigns to its variable gets a local copy of it.
local source_directory, output_directory = ...
assert(os.execute(("cp -rL '%s/.' '%s'"):format(source_directory, output_directory)))

---Declares a copy of `name` in the last loop over it that begins before line `line_number`.
---@param lines string[]
---@param line_number integer
---@param name string
local function shadow_loop_variable(lines, line_number, name)
  for index = line_number, 1, -1 do
    local loop_pattern = "for%s+" .. name .. "%f[^%w_].-%sdo%f[^%w_]"
    local line, count = lines[index]:gsub(loop_pattern, ("%%0 local %s = %s;"):format(name, name))
    lines[index] = line
    if count > 0 then return end
  end
  error(("no loop over '%s' precedes line %d"):format(name, line_number))
end

for path in assert(io.popen(("find '%s' -name '*.lua'"):format(output_directory))):lines() do
  local lines = {}
  for line in io.lines(path) do lines[#lines + 1] = line end
  for _ = 1, #lines do
    local _, message = load(table.concat(lines, "\n"), "=")
    local line_number, name = (message or ""):match ":(%d+): attempt to assign to const variable '(.-)'"
    if not name then break end
    shadow_loop_variable(lines, tonumber(line_number), name)
    local file <close> = assert(io.open(path, "w"))
    assert(file:write(table.concat(lines, "\n")))
  end
end

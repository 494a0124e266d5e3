-- Usage: embed.lua OUTPUT FILE...
-- Writes a C file that embeds the given Lua and kernel files, and a 64-bit FNV-style hash of their contents.
local lines, entries, fingerprint = { '#include "lua/support/embedded.h"' }, {}, 0

for i = 2, #arg do
  local path = arg[i]
  local file <close> = assert(io.open(path, "rb"))
  local text = file:read "a"
  local module = path:match "^lua/(.*)%.lua$"
  local name = module and module:gsub("/init$", ""):gsub("/", ".") or path:match "^kernels/(.*)$"
  local bytes = text:gsub(".", function(character)
    fingerprint = (fingerprint ~ character:byte()) * 0x100000001b3
    return character:byte() .. (character == "\n" and ",\n" or ",")
  end)
  lines[#lines + 1] = ("static const unsigned char file%d[] = {\n%s0};"):format(i, bytes)
  entries[#entries + 1] = ('  {"%s", file%d, %d},\n'):format(name, i, #text)
end

lines[#lines + 1] = ("const ty_embedded_file ty_embedded_files[] = {\n%s{0}};"):format(table.concat(entries))
lines[#lines + 1] = ('const char ty_embedded_fingerprint[] = "%016x";\n'):format(fingerprint)
local output = assert(io.open(arg[1], "wb"))
assert(output:write(table.concat(lines, "\n")))
assert(output:close())

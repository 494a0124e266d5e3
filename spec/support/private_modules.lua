-- Makes `require` find the library's private modules, such as "tycho.core", which scripts cannot load. The
-- busted helper loads this file. A script that runs in another process loads it itself.
require "tycho"
local require_private = debug.getregistry()["tycho.require"]

local function search_private_modules(name)
  if name:find "^tycho%." then return require_private end
end

table.insert(package.searchers, search_private_modules)

-- The modules that the library has loaded, by name.
return (select(2, debug.getupvalue(require_private, 1)))

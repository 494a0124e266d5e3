std = "lua54"
max_line_length = 110
include_files = { "lua/**/*.lua", "scripts/**/*.lua", "spec/**/*.lua", "*.rockspec", ".busted" }

-- An engine may open only the base, package, table, string, math and coroutine libraries.
files["lua/tycho"] = { not_globals = { "io", "os", "debug", "utf8", "print" } }
files["lua/tycho/cli"] = { std = "lua54", read_globals = { "io", "os", "debug", "utf8", "print" } }
files["lua/tycho/busted.lua"] = { read_globals = { "os" } }
files["lua/meta"] = { unused = false, unused_args = false, max_line_length = 130 }
files["spec"] = { std = "+busted" }
files["spec/stress"] = { read_globals = { "with_fault", "in_new_state" } }

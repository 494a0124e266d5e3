-- Runs the code in the manual, and checks its links. See "The manual's code" in docs/testing.md.
local lfs = require "lfs"
local support = require "spec.support"

local ctx = support.make_context()

-- Prefixes each printed line with its source line number, for comparison with the `-->` on that line.
local NUMBER_PRINTS = [[
  local print = print
  function _G.print(...) print("@" .. debug.getinfo(2, "l").currentline, ...) end
]]

local function to_pattern(text) return (text:gsub("%p", "%%%0"):gsub("%%%.%%%.%%%.", "[^\n]*")) end

-- Splits the page at `path` into its script, files, expected output and shell sessions. Prose becomes blank
-- lines in the script, so that errors have the page's line numbers.
local function read_page(path)
  local page, block = { script = {}, files = {}, expected = {}, sessions = {} }, nil
  for line in io.lines(path) do
    local language, line_number = line:match "^```(%a*)", #page.script + 1
    page.script[line_number] = ""
    if language and not block then
      block = { language = language }
    elseif language then
      if block.file then page.files[block.file] = table.concat(block, "\n") end
      if block.language == "console" then table.insert(page.sessions, block) end
      block = nil
    elseif block then
      table.insert(block, line)
      block.file = block[1]:match "^[-/][-/] ([%w_]+%.%a+)$"
      if block.language == "lua" and not block.file then
        page.script[line_number], page.expected[line_number] = line, line:match "%-%-> (.*)$"
      end
    end
  end
  return page
end

describe("the code", function()
  for _, path in ipairs { "README.md", "docs/tutorial.md", "docs/guide.md" } do
    it("in " .. path .. " runs, and prints what it says", function()
      support.require_real_device(ctx)
      local page = read_page(path)
      page.files["page.lua"] = table.concat(page.script, "\n")
      local output = support.get_output(
        support.run_tycho({ "-e", NUMBER_PRINTS, "page.lua" }, { cwd = support.make_directory(page.files) })
      )
      assert.is_not_nil(next(page.expected))
      for line_number, text in pairs(page.expected) do
        local line = ("\n" .. output):match("\n@" .. line_number .. "\t([^\n]*)")
        local printed = (line or "nothing"):gsub("\t", " ")
        assert(
          printed:find("^" .. to_pattern(text) .. "$"),
          ("%s:%d printed %s"):format(path, line_number, printed)
        )
      end
    end)
  end

  for _, path in ipairs { "docs/tutorial.md", "docs/cli.md" } do
    it("in the shell sessions of " .. path .. " prints what they show", function()
      support.require_oclgrind()
      local page = read_page(path)
      assert.is_table(page.sessions[1])
      for _, session in ipairs(page.sessions) do
        local result = support.run_command(
          { "sh", "-c", session[1]:sub(3) .. " 2>&1" },
          { cwd = support.make_directory(page.files),
            env = { PATH = support.build_directory .. ":" .. os.getenv "PATH" } }
        )
        for i = 2, #session do
          assert.matches(to_pattern(session[i]), result.stdout)
        end
      end
    end)
  end

  it("in docs/testing.md passes under busted --lua=tycho", function()
    support.require_program "busted"
    local directory =
      support.make_directory { ["spec/page_spec.lua"] = table.concat(read_page("docs/testing.md").script,
        "\n") }
    local result = support.run_command(
      { "busted", "--lua=tycho", "--output=TAP" },
      { cwd = directory, env = { PATH = support.build_directory .. ":" .. os.getenv "PATH" } }
    )
    assert.matches("ok 1 %- on .* takes square roots", support.get_output(result))
  end)
end)

describe("the manual", function()
  local pages = { "README.md", "CHANGELOG.md" }
  for name in lfs.dir "docs" do
    pages[#pages + 1] = name:find "%.md$" and "docs/" .. name or nil
  end

  local function has_heading(path, anchor)
    for heading in support.read_file(path):gmatch "%f[^\n\0]#+ ([^\n]*)" do
      if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then return true end
    end
  end

  it("has no broken link", function()
    local broken_links = {}
    for _, page in ipairs(pages) do
      local prose = support.read_file(page):gsub("```.-```", "")
      for file, anchor in prose:gmatch "%]%(([%w_./-]*)#?([%w_-]*)%)" do
        local path = file == "" and page or page:gsub("[^/]*$", "") .. file
        local exists = lfs.attributes(path) and (anchor == "" or has_heading(path, anchor))
        broken_links[#broken_links + 1] = not exists and ("%s: %s#%s"):format(page, file, anchor) or nil
      end
    end
    assert.equal("", table.concat(broken_links, "\n"))
  end)

  it("lists each page in the README", function()
    for i = 3, #pages do
      assert.mentions("(" .. pages[i] .. ")", support.read_file "README.md")
    end
  end)

  it("describes each option in the executable's help", function()
    for option in support.get_output(support.run_tycho { "--help" }):gmatch "[ \n](%-%-?%a+)" do
      assert.mentions("`" .. option, support.read_file "docs/cli.md")
    end
  end)
end)

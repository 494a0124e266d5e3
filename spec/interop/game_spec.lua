local embed = require "spec.interop.support"
local support = require "spec.support"

local device_context = support.make_context()
local GAME_DIRECTORY = support.root_directory .. "/scripts/examples/game/"

-- Runs the game's script with the cursor at a fixed position, edits its kernel file, and saves screenshots.
local TEST_DRIVER = [[
  local game = ...
  local frame_count, caption = 0, ""
  local game_proxy = setmetatable({
    swap_buffers = function() frame_count = frame_count + 1; return game.swap_buffers() end,
    caption = function(text) caption = text; game.caption(text) end,
  }, { __index = game })
  local update = assert(loadfile "sparks.lua")(game_proxy)

  local function edit_kernel(old, new)
    local source = assert(io.open "sparks.cl"):read "a"
    local file <close> = assert(io.open("sparks.cl", "w"))
    file:write((source:gsub(old, new)))
  end
  local function run_until(condition) repeat coroutine.yield() until condition() end
  local function run_frames(count)
    local last = frame_count + count
    run_until(function() return frame_count >= last end)
  end
  local function save_frame(name)
    game.screenshot(name .. ".bmp")
    local file <close> = assert(io.open(name .. ".txt", "w"))
    file:write(caption)
  end

  local run_next_step = coroutine.wrap(function()
    run_frames(30)
    save_frame "first"
    run_frames(2)
    save_frame "later"
    edit_kernel("#define GRAVITY 60.0f", "#define GRAVITY sixty")
    run_until(function() return caption:find "sixty" end)
    save_frame "broken"
    run_frames(2)
    save_frame "still_broken"
    edit_kernel("sixty", "60.0f")
    edit_kernel("%(float3%)%([^\n]-f%)\n", "(float3)(0, 1, 0)\n")
    run_until(function() return not caption:find "sixty" end)
    run_frames(3)
    save_frame "green"
    game.quit()
  end)

  return function()
    update(1 / 20, 400, 160)
    run_next_step()
  end
]]

-- Counts the pixels of a 24-bit BMP file that are caption text, green sparks or other sparks.
local function classify_pixels(path)
  local bmp = support.read_file(path)
  local start, _, width, height = string.unpack("<I4 I4 i4 i4", bmp, 11)
  assert.same({ 800, 450 }, { width, height })
  local counts = { text = 0, green = 0, other = 0, bytes = bmp }
  for offset = start + 1, #bmp, 3 do
    local blue, green, red = bmp:byte(offset, offset + 2)
    local is_in_caption = (offset - start) // (3 * width) >= height - 80 -- the bottom row comes first
    local kind = is_in_caption and red + green + blue == 765 and "text"
      or green > 16 and red + blue < 8 and "green"
      or red + blue > 32 and not is_in_caption and "other"
    if kind then counts[kind] = counts[kind] + 1 end
  end
  return counts
end

describe("the example game", function()
  it("makes no OpenCL calls in its C code", function()
    assert.is_nil(support.read_file(GAME_DIRECTORY .. "main.c"):match "%f[%w]cl[_A-Z]")
  end)

  it("draws moving sparks, keeps running after a broken edit, shows its error, and loads a fix", function()
    support.require_real_device(device_context)
    local directory = support.make_directory {
      ["test_driver.lua"] = TEST_DRIVER,
      ["sparks.lua"] = support.read_file(GAME_DIRECTORY .. "sparks.lua"),
      ["sparks.cl"] = support.read_file(GAME_DIRECTORY .. "sparks.cl"),
      -- SDL unloads Mesa's driver before the leak check, which then cannot attribute its allocations.
      ["leaks.supp"] = support.read_file "scripts/dev/leaks.supp" .. "leak:<unknown module>\n",
    }
    local env = { SDL_VIDEODRIVER = "offscreen", LIBGL_ALWAYS_SOFTWARE = "1" }
    env.LSAN_OPTIONS = "suppressions=leaks.supp:print_suppressions=0"
    local result = embed.execute({ support.build_directory .. "/game", "test_driver.lua" },
      { cwd = directory, env = env })
    support.get_output(result)
    local function load_frame(name)
      local stem = directory .. "/" .. name
      return classify_pixels(stem .. ".bmp"), support.read_file(stem .. ".txt")
    end

    local first, later = load_frame "first", (load_frame "later")
    assert.is_true(first.other > 5000 and first.green < 1000, first.other .. " lit, " .. first.green)
    assert.is_true(first.bytes ~= later.bytes)

    local broken, message = load_frame "broken"
    assert.mentions({ "100000 sparks", "sparks.cl:", "sixty" }, message)
    assert.is_true(broken.text > 2 * later.text)
    local still_broken = load_frame "still_broken"
    assert.is_true(still_broken.other > 5000 and still_broken.other ~= broken.other)

    local green, status = load_frame "green"
    assert.matches("^100000 sparks +level %d+ +score [1-9]%d*$", status)
    assert.is_true(green.green > 5000 and green.other < 1000, green.green .. " green, " .. green.other)
  end)
end)

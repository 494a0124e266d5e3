local support = require "spec.support"

-- Runs the example `name` in an empty directory, because an example must find its kernels from any working
-- directory. Returns its output and that directory.
local function run_example(name, ...)
  local script, directory = ("%s/scripts/examples/%s.lua"):format(support.root_directory,
    name), support.make_directory()
  return support.get_output(support.run_tycho({ script, ... }, { cwd = directory })), directory
end

local ctx = support.make_context()

-- Returns the example's output, and a function that gives the red, green and blue of its image at x and y.
local function run_image_example(name, width, height, ...)
  support.require_real_device(ctx)
  local output, directory = run_example(name, ...)
  local image <close> = ctx:load_image(("%s/%s.png"):format(directory, name))
  assert.same({ width, height }, { image.width, image.height })
  local bytes = image:read_bytes()
  return output, function(x, y) return bytes:byte(4 * (y * width + x) + 1, 4 * (y * width + x) + 3) end
end

local function count_pixels(width, height, is_counted)
  local count = 0
  for i = 0, width * height - 1 do count = count + (is_counted(i % width, i // width) and 1 or 0) end
  return count
end

describe("the example", function()
  it("vector_add names the device and adds two vectors", function()
    assert.matches("^device: .+\na %+ b = 11.0 22.0 33.0 44.0 55.0\n$", run_example "vector_add")
  end)

  it("fill_and_scale computes (a + b) * scale over a repeated pattern", function()
    assert.equal("(a + b) * 2.5 = 27.5 30.0 32.5 27.5 30.0 32.5 ...\n", run_example "fill_and_scale")
  end)

  it("squares reaches the square of 1,024", function()
    assert.equal("squares: 1 4 9 16 25 ... 1048576\n", run_example "squares")
  end)

  it("reduction sums a count that is not a multiple of its group size", function()
    assert.equal("1 + 2 + ... + 100000 = 5000050000\n", run_example "reduction")
  end)

  it("matrix_tasks prints the product and its effect on a vector, in either order", function()
    local lines = { "product: [58 64; 139 154]\n", "product * vector: [698 1679]\n" }
    assert.mentions(lines, run_example "matrix_tasks")
  end)

  it("mandelbrot finds the set's known area, and draws it dark with a bright edge", function()
    local output, get_pixel = run_image_example("mandelbrot", 960, 720)
    assert.near(1.5066, tonumber(output:match "about ([%d.]+)"), 0.015)
    local function get_red(re, im)
      return (get_pixel(math.floor((re + 2.3) * 288), math.floor(im * 288) + 360))
    end
    assert.same({ 0, 0 }, { get_red(0, 0), get_red(-1, 0) })
    assert.is_true(get_red(-0.75, 0.05) > 200)
  end)

  it("blur spreads one pixel over its neighbours", function()
    local impulse, path = ctx:image { width = 5, height = 3,
      format = "rgba8" }, support.make_directory() .. "/spot.png"
    impulse:write({ 160, 0, 0, 255 }, { origin = { 2, 1 }, region = { 1, 1 } })
    impulse:save(path)
    local _, get_pixel = run_image_example("blur", 5, 3, path, "blur.png", 1)
    local reds = support.make_list(15, function(i) return (get_pixel((i - 1) % 5, (i - 1) // 5)) end)
    assert.same({ 0, 10, 20, 10, 0, 0, 20, 40, 20, 0, 0, 10, 20, 10, 0 }, reds)
  end)

  it("blur softens the edges of its own pattern", function()
    local _, get_pixel = run_image_example("blur", 384, 256)
    local function get_blue(x) return (select(3, get_pixel(x, 16))) end
    assert.is_true(get_blue(16) == 0 and get_blue(31) > 50 and get_blue(32) < 200 and get_blue(48) > 200)
  end)

  it("heat conserves the heat and spreads it like a random walk", function()
    local output, get_pixel = run_image_example("heat", 97, 97)
    assert.mentions("total heat 1000.0, variance 100.0", output)
    assert.is_true(get_pixel(48, 48) > 240 and get_pixel(0, 0) == 0)
  end)

  it("nbody conserves the momentum, and draws the stars", function()
    local output, get_pixel = run_image_example("nbody", 600, 600)
    assert.mentions("1024 bodies: momentum 0.201 before, 0.201 after", output)
    assert.is_true(count_pixels(600, 600, function(x, y) return get_pixel(x, y) > 0 end) > 1024)
  end)

  it("life stabilizes at the R-pentomino's 116 cells, with six gliders outside the image", function()
    local output, get_pixel = run_image_example("life", 160, 160)
    assert.mentions("116 cells live after 1103 generations", output)
    assert.equal(116 - 6 * 5, count_pixels(160, 160, function(x, y) return get_pixel(x, y) > 128 end))
  end)

  it("matrix_tune times several tile sizes that give the correct product", function()
    support.require_real_device(ctx)
    local output = run_example("matrix_tune", 64)
    assert.matches("TILE=4, group 4x4 +%d.*best: TILE = %d+, at", output)
    assert.matches("TILE=16, group 16x16 +%d", output)
  end)

  it("pi is correct within five standard errors", function()
    support.require_real_device(ctx)
    local estimate, standard_error = run_example("pi"):match "about ([%d.]+), give or take ([%d.]+)"
    assert.equal("0.0008", standard_error)
    assert.near(math.pi, tonumber(estimate), 5 * 0.0008)
  end)
end)

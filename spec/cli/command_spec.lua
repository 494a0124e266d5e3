local cjson = require "cjson"
local cl = require "tycho"
local support = require "spec.support"

describe("the command line", function()
  it("prints help that names every option and command", function()
    local words = { "--device", "--watch", "--check", "--profile", "--trace", "devices", "build", "structs" }
    assert.mentions(words, support.get_output(support.run_tycho { "--help" }))
    assert.mentions(words, support.get_output(support.run_tycho { "-h" }))
  end)

  for _, command in ipairs { "devices", "build", "preprocess", "structs" } do
    it("has help for " .. command .. ", and rejects an unknown option", function()
      assert.mentions("Usage: tycho " .. command, support.get_output(support.run_tycho { command, "--help" }))
      local result = support.run_tycho { command, "--nonsense" }
      assert.same({ 1, "" }, { result.status, result.stdout })
      assert.mentions("--nonsense", result.stderr)
    end)
  end

  it("prints the version, and reads no script", function()
    local result = support.run_tycho({ "--version" }, { stdin = "error 'read'" })
    assert.equal(("Tycho %s (%s)\n"):format(cl.version, _VERSION), support.get_output(result))
  end)

  for _, case in ipairs {
    { { "--device" }, "'--device' needs an argument" },
    { { "--trace=" }, "'--trace' needs an argument" },
    { { "--profile=yes" }, "unrecognized option" },
    { { "devics" }, "tycho --help" },
    { { "--watch" }, "needs a script" },
    { { "--watch", "absent.lua" }, "cannot watch absent.lua" },
    { { "--device", "no such device", "-e", "require('tycho').context()" }, "no device matches" },
    { { "--device", "no such device", "devices" }, "no device matches" },
  } do
    it("rejects " .. table.concat(case[1], " "), function()
      local result = support.run_tycho(case[1])
      assert.equal(1, result.status)
      assert.mentions(case[2], result.stderr)
    end)
  end

  it("takes the device from --device before TYCHO_DEVICE", function()
    local devices = cl.devices()
    local result = support.run_tycho(
      { "--device=" .. #devices, "-e", "print(require('tycho').context().device.name)" },
      { env = { TYCHO_DEVICE = "no such device" } }
    )
    assert.equal(devices[#devices].name .. "\n", support.get_output(result))
  end)

  it("runs a script that is named like a command, by its path", function()
    local directory = support.make_directory { devices = "print 'mine'" }
    assert.equal("mine\n", support.get_output(support.run_tycho({ "./devices" }, { cwd = directory })))
  end)
end)

describe("tycho devices", function()
  local ctx = support.make_context()

  it("lists each device by number, and marks the default", function()
    local text = support.get_output(support.run_tycho { "devices" })
    for number, device in ipairs(cl.devices()) do
      local line = device == ctx.device and "* %d  %s (default)\n" or "  %d  %s"
      assert.mentions(line:format(number, device.name), text)
    end
    assert.equal(1, select(2, text:gsub("%(default%)", "")))
  end)

  it("gives every property as JSON", function()
    local records = cjson.decode(support.get_output(support.run_tycho { "devices", "--json" }))
    assert.equal(#cl.devices(), #records)
    for number, device in ipairs(cl.devices()) do
      local record = records[number]
      assert.same(
        { number, device.name, device == ctx.device, device.extensions, device.max_work_item_sizes },
        { record.number, record.name, record.default, record.extensions, record.max_work_item_sizes }
      )
    end
  end)

  it("names a driver that offers no device", function()
    local platforms = cl.platforms()
    support.skip_unless(#platforms == 1 and platforms[1].name:find "^Portable", "pocl is not the only driver")
    local result = support.run_tycho({ "devices" }, { env = { POCL_DEVICES = "none" } })
    assert.equal(1, result.status)
    assert.mentions("'Portable Computing Language' offers no device", result.stderr)
  end)

  it("names the package to install if there is no driver", function()
    support.skip_unless(not os.getenv "LD_PRELOAD", "a preloaded driver cannot be hidden")
    local env = { OCL_ICD_VENDORS = support.make_directory(), OCL_ICD_FILENAMES = false }
    local result = support.run_tycho({ "devices", "--json" }, { env = env })
    assert.same({ 1, "[]\n" }, { result.status, result.stdout })
    assert.mentions(support.is_windows and "install the driver" or "apt install", result.stderr)
  end)
end)

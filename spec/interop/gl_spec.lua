local embed = require "spec.interop.support"
local support = require "spec.support"

local ctx = support.make_context()

-- Runs gl_scenario.lua, and returns the line that names the paths.
local function run_scenario(env, mode)
  support.require_real_device(ctx)
  local result = embed.execute({ support.build_directory .. "/spec/interop/gl_host",
    support.root_directory .. "/spec/interop/gl_scenario.lua", mode }, { env = env })
  support.skip_unless(result.status ~= 77, result.stderr)
  return support.get_output(result):match "([^\n]*)\n$"
end

local function run_with_shim(setting, mode)
  local preload = support.build_directory .. "/spec/gl_sharing.so " .. (os.getenv "LD_PRELOAD" or "")
  return run_scenario({ LD_PRELOAD = preload, TYCHO_GL_MOCK = setting }, mode)
end

describe("OpenGL buffers and textures", function()
  local COPIED = "buffer copied, texture copied, glFinish calls per frame: 0"

  it("are copied if Tycho does not receive the context", function()
    assert.equal(COPIED, run_scenario({}, "copy"))
  end)

  it("are shared on a driver that has cl_khr_gl_sharing", function()
    support.require_extension(ctx, "cl_khr_gl_sharing")
    assert.mentions({ "buffer shared, texture shared" }, run_scenario {})
  end)

  describe("under the shim of cl_khr_gl_sharing", function()
    it("are shared, after OpenGL has finished", function()
      assert.equal("buffer shared, texture shared, glFinish calls per frame: 1", run_with_shim "")
    end)

    it("are shared without a wait if the driver has cl_khr_gl_event", function()
      assert.equal("buffer shared, texture shared, glFinish calls per frame: 0", run_with_shim "event")
    end)

    it("are copied if the driver rejects the context", function()
      assert.equal(COPIED, run_with_shim "no_context")
    end)

    it("are copied individually if the driver rejects an object", function()
      assert.equal("buffer shared, texture copied, glFinish calls per frame: 1", run_with_shim "no_texture")
    end)
  end)
end)

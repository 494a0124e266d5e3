local api = require "scripts.dev.definitions"
local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program(support.COUNT_UP_SOURCE)
local scope = cl.new_scope()
teardown(function() scope:close() end)

-- Returns sample objects, indexed by the name of the class that defines their functions.
local function make_objects()
  local buffer = ctx:buffer("int", 1)
  local objects = {
    tycho = { cl },
    ["tycho.Math"] = { cl.math },
    ["tycho.Platform"] = { ctx.platform },
    ["tycho.Device"] = { ctx.device },
    ["tycho.Context"] = { ctx },
    ["tycho.Queue"] = { ctx.queue },
    ["tycho.Program"] = { program },
    ["tycho.Kernel"] = { program:kernel "count_up" },
    ["tycho.Buffer"] = { buffer },
    ["tycho.Expression"] = { buffer + 1 },
    ["tycho.Array"] = { buffer, buffer + 1 },
    ["tycho.HostArray"] = { ctx:host("int", 1) },
    ["tycho.Image"] = { ctx:image { width = 1, height = 1 } },
    ["tycho.Event"] = { ctx:user_event() },
    ["tycho.Task"] = { cl.task(print) },
    ["tycho.Param"] = { cl.param(1) },
    ["tycho.Scope"] = { scope },
    ["tycho.Profile"] = { cl.profile(function() end) },
  }
  objects["tycho.Object"] = { ctx, buffer, program, ctx:sampler() }
  return objects
end

describe("a surplus argument", function()
  for _, class in ipairs(api.classes) do
    if class.functions[1] then
      it("is rejected by every function of " .. class.name, function()
        local mismatches = {}
        for _, object in ipairs(assert(make_objects()[class.name], "no object of this class")) do
          for _, entry in ipairs(class.functions) do
            local param_count = #entry.params
            local always_raises = class.name == "tycho.Expression"
              and (entry.name == "sort" or entry.name == "scatter")
            if not always_raises and (param_count == 0 or entry.params[param_count].name ~= "...") then
              local arguments = { entry.is_method and object or nil }
              local argument_count = #arguments + param_count + 1
              arguments[argument_count] = "surplus"
              local _, message = pcall(object[entry.name], table.unpack(arguments, 1, argument_count))
              local expected = ("takes at most %d arguments?, got %d"):format(param_count, param_count + 1)
              if not tostring(message):find(expected) then
                table.insert(mismatches, entry.name .. ": " .. tostring(message))
              end
            end
          end
        end
        assert.same({}, mismatches)
      end)
    end
  end

  it("may be nil", function() assert.is_number(cl.now(nil, nil)) end)

  it("does not include the error that __close gets", function()
    assert.raises("original", function()
      local _ <close>, task, profile = ctx:buffer("int", 1), cl.task(print), cl.profile()
      local _ <close> = task
      local _ <close> = profile
      error "original"
    end)
  end)
end)

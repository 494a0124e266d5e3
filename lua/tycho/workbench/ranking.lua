-- Sorts and formats the list of variants that cl.tune returns.
local check = require "tycho.check"
local format = require "tycho.workbench.format"

local ranking = {}

---@param variant tycho.Variant
---@return string
function ranking.format_label(variant)
  local parts, group = {}, variant.group
  for i, name in ipairs(check.get_sorted_keys(variant.define)) do
    parts[i] = name .. "=" .. tostring(variant.define[name])
  end
  local extents = type(group) == "table" and { table.unpack(group) } or { group or "automatic" }
  for i, extent in ipairs(extents) do
    extents[i] = tostring(extent)
  end
  parts[#parts + 1] = "group " .. table.concat(extents, "x")
  return table.concat(parts, ", ")
end

---Shortens `problem` to one line: its headline, and the first error of a build log or the first difference of
---a comparison.
---@param problem string
local function summarize_problem(problem)
  local headline = problem:match "^[^\n]-%f[:\n\0]" or problem
  local detail = problem:match "\n%s*([^\n]*error[^\n]*)" or problem:match "\n%s*([^\n]*)"
  return detail and headline .. ": " .. detail or problem
end

ranking.Variant = { __name = "tycho variant" }

function ranking.Variant:__tostring()
  return ("%s: %s"):format(ranking.format_label(self), self.time
    or ("skipped: " .. summarize_problem(self.problem)))
end

local VariantList = { __name = "tycho variants" }

---@param self tycho.Variant[]
function VariantList.__tostring(self)
  local rows = { { "variant", "median", "spread", "ratio" } }
  for i, variant in ipairs(self) do
    local time, best = variant.time, self[1].time.median
    rows[i + 1] = time
        and {
          ranking.format_label(variant),
          format.format_duration(time.median),
          format.format_duration(time.spread),
          (("%.2f"):format(best > 0 and time.median / best or 1):gsub("%D+", ".")),
        }
      or { ranking.format_label(variant), "skipped: " .. summarize_problem(variant.problem) }
  end
  return format.format_columns(rows)
end

---Sorts `variants` with the fastest first. Ties and skipped variants stay in the order in which they were
---tried.
---@param variants tycho.Variant[]
---@return tycho.Variant[]
function ranking.sort(variants)
  local original_indices = {}
  for i, variant in ipairs(variants) do
    original_indices[variant] = i
  end
  table.sort(variants, function(a, b)
    local a_seconds, b_seconds = a.time and a.time.median or math.huge, b.time and b.time.median or math.huge
    return a_seconds < b_seconds or a_seconds == b_seconds and original_indices[a] < original_indices[b]
  end)
  return setmetatable(variants, VariantList)
end

return ranking

-- Removes a compiler's progress messages from its build log, and keeps its diagnostics.
local PROGRESS_LINES = {
  "^Compilation %l+$",
  "^Linking %l+$",
  "^Device build %l+$",
  "^Options used by backend compiler:",
  "^Reload Program Binary Object%.$",
  "^remark: ",
  '^Kernel ["<].*[">] was [%l ]*vectorized',
  "^Done%.$",
}

---@param log string
---@return string
return function(log)
  return (log:gsub("([^\n]*)\n?", function(line)
    for _, pattern in ipairs(PROGRESS_LINES) do
      if line:find(pattern) then return "" end
    end
  end))
end

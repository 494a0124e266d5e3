-- A busted output handler. Prints a line for each file, then skips and failures, and finally "N passed, N
-- failed[, N skipped]".
return function(options)
  local busted = require "busted"
  local handler = require "busted.outputHandlers.base" ()

  local function write_line(format, ...)
    io.write(format:format(...), "\n")
    io.flush()
  end

  local function report_failure(label, entry)
    local trace = entry.element.trace or {}
    write_line("\n%s %s:%s: %s\n%s", label, trace.short_src or "?", trace.currentline or "?", entry.name,
      entry.message)
    if options.verbose and entry.trace and entry.trace.traceback then
      write_line("%s", entry.trace.traceback)
    end
  end

  local failure_count = 0
  busted.subscribe({ "file", "end" }, function(file)
    local previous_count = failure_count
    failure_count = #handler.failures + #handler.errors
    write_line("%-60s%6.1f s%s", file.name, file.duration or 0,
      failure_count > previous_count and "  FAILED" or "")
    return nil, true
  end)

  busted.subscribe({ "suite", "end" }, function()
    for _, entry in ipairs(handler.pendings) do
      write_line("skipped: %s (%s)", entry.name, (tostring(entry.message or "pending"):gsub("^.-:%d+: ", "")))
    end
    for _, entry in ipairs(handler.failures) do report_failure("FAILED", entry) end
    for _, entry in ipairs(handler.errors) do report_failure("ERROR", entry) end
    local skipped = #handler.pendings > 0 and (", %d skipped"):format(#handler.pendings) or ""
    write_line("\n%d passed, %d failed%s", #handler.successes, #handler.failures + #handler.errors, skipped)
    return nil, true
  end)

  return handler
end

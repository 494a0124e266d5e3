-- Formats a profile's samples as totals, as a text table and as a trace in Chrome's JSON format.
local report = {}

local TRACK_FORMAT = '{"ph":"M","name":"thread_name","pid":1,"tid":%d,"args":{"name":"%s"}}'
local SPAN_FORMAT = '{"ph":"X","name":%s,"cat":"%s","pid":1,"tid":%d,"ts":%s,"dur":%s,"args":{"bytes":%d}}'

---@param samples tycho.profile.Sample[]
---@return tycho.ProfileRow[]
function report.aggregate_rows(samples)
  local rows, by_name, total_seconds = {}, {}, 0
  for _, sample in ipairs(samples) do
    local key = sample.kind .. " " .. sample.name
    if not by_name[key] then
      by_name[key] = { name = sample.name, kind = sample.kind, calls = 0, seconds = 0, bytes = 0 }
      rows[#rows + 1] = by_name[key]
    end
    local row = by_name[key]
    row.calls, row.seconds, row.bytes = row.calls + 1, row.seconds + sample.seconds, row.bytes + sample.bytes
    total_seconds = total_seconds + sample.seconds
  end
  for _, row in ipairs(rows) do
    row.share = total_seconds > 0 and row.seconds / total_seconds or 1 / #rows
  end
  table.sort(
    rows,
    function(a, b) return a.seconds > b.seconds or a.seconds == b.seconds and a.name < b.name end
  )
  return rows
end

---Formats `number` in fixed-point notation, with a decimal point in every locale.
---@param number number
---@param decimal_count integer
local function format_fixed(number, decimal_count)
  return (("%." .. decimal_count .. "f"):format(number):gsub("[^%d-]+", "."))
end

---@param rows tycho.ProfileRow[]
---@param builds { name: string, seconds: number }[]
---@return string
function report.format_table(rows, builds)
  local lines, width = { { "name", "kind", "calls", "device ms", "share", "GB/s" } }, 0
  for _, row in ipairs(rows) do
    local rate = row.bytes > 0 and row.seconds > 0 and format_fixed(row.bytes / row.seconds / 1e9, 2) or ""
    lines[#lines + 1] =
      { row.name, row.kind, row.calls, format_fixed(row.seconds * 1e3, 3),
        format_fixed(row.share * 100, 1) .. "%", rate }
  end
  for _, line in ipairs(lines) do
    width = math.max(width, #line[1])
  end
  local text = {}
  for i, line in ipairs(lines) do
    local columns = ("%-8s %9s %12s %7s %9s"):format(table.unpack(line, 2)):gsub(" +$", "")
    text[i] = line[1] .. (" "):rep(width - #line[1] + 2) .. columns
  end
  for _, build in ipairs(builds) do
    text[#text + 1] = ("build %s: %s ms"):format(build.name, format_fixed(build.seconds * 1e3, 1))
  end
  return table.concat(text, "\n")
end

---Returns `bytes` if they are valid UTF-8, and otherwise the replacement character. JSON must be UTF-8, but a
---path need not be.
---@param bytes string a sequence of non-ASCII bytes
local function replace_invalid_utf8(bytes)
  local invalid_bytes = bytes
    :gsub("[\xC2-\xDF][\x80-\xBF]", "")
    :gsub("[\xE0-\xEF][\x80-\xBF][\x80-\xBF]", "")
    :gsub("[\xF0-\xF4][\x80-\xBF][\x80-\xBF][\x80-\xBF]", "")
  return invalid_bytes == "" and bytes or "\\ufffd"
end

---@param text string
local function quote_json(text)
  local escaped = text:gsub(
    '[\0-\31"\\]',
    function(character) return ("\\u%04x"):format(character:byte()) end
  )
  return '"' .. escaped:gsub("[\x80-\xFF]+", replace_invalid_utf8) .. '"'
end

---@param seconds number
local function to_nanoseconds(seconds) return math.floor(seconds * 1e9 + 0.5) end

---Distributes `spans` over the fewest tracks in which no two spans overlap, because Perfetto cannot display
---overlapping spans on one track.
---@param spans { start: number, seconds: number }[]
---@return table[][] tracks
local function split_into_tracks(spans)
  local tracks, track_ends, order = {}, {}, {}
  for i, span in ipairs(spans) do order[span] = i end
  table.sort(spans, function(a, b) return a.start < b.start or a.start == b.start and order[a] < order[b] end)
  for _, span in ipairs(spans) do
    local start, index = to_nanoseconds(span.start), 1
    while tracks[index] and track_ends[index] > start do index = index + 1 end
    tracks[index], track_ends[index] = tracks[index] or {}, start + to_nanoseconds(span.seconds)
    table.insert(tracks[index], span)
  end
  return tracks
end

---@param samples tycho.profile.Sample[]
---@param builds { name: string, seconds: number, start: number }[]
---@return string
function report.format_trace(samples, builds)
  local groups, by_queue = { table.move(builds, 1, #builds, 1, {}) }, {}
  for _, sample in ipairs(samples) do
    if not by_queue[sample.queue] then
      by_queue[sample.queue] = {}
      groups[#groups + 1] = by_queue[sample.queue]
    end
    table.insert(by_queue[sample.queue], sample)
  end
  local events, track_id = {}, 0
  for group_index, spans in ipairs(groups) do
    local name = group_index == 1 and "builds" or "queue " .. group_index - 1
    for index, track in ipairs(split_into_tracks(spans)) do
      track_id = track_id + 1
      events[#events + 1] =
        TRACK_FORMAT:format(track_id, index == 1 and name or ("%s (%d)"):format(name, index))
      for _, span in ipairs(track) do
        events[#events + 1] = SPAN_FORMAT:format(quote_json(span.name), span.kind or "build", track_id,
          format_fixed(to_nanoseconds(span.start) / 1e3, 3), format_fixed(to_nanoseconds(span.seconds) / 1e3,
            3),
            span.bytes or 0)
      end
    end
  end
  return '{"displayTimeUnit":"ms","traceEvents":[\n' .. table.concat(events, ",\n") .. "\n]}\n"
end

return report

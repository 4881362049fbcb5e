-- Sends prepared requests in turn. Each line of the file is: method, path, bearer secret, cookie, encoding and body, between tabs.
local requests, turn = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    local method, path, secret, cookie, encoding, body = line:match("^(.-)\t(.-)\t(.-)\t(.-)\t(.-)\t(.*)$")
    local headers = { Host = wrk.headers.Host }
    if secret ~= "" then headers.Authorization = "Bearer " .. secret end
    if cookie ~= "" then headers.Cookie = cookie end
    if encoding ~= "" then headers["Accept-Encoding"] = encoding end
    if body ~= "" then headers["Content-Type"] = "application/json" else body = nil end
    requests[#requests + 1] = wrk.format(method, path, headers, body)
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('\n{"requests":%d,"micros":%d,"bytes":%d,"p99":%d,"failures":%d}\n',
    summary.requests, summary.duration, summary.bytes, latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end

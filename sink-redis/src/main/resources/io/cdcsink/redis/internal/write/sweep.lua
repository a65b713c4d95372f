-- Removes the rows and guards that a truncate covers. Answers with a guard it cannot compare.
--   KEYS: n rows of any tables, then their n guards.
--   ARGV: the truncate's guard, and the Redis type of a row.
local n = #KEYS / 2
local truncate = ARGV[1]
local truncated = string.match(truncate, GUARD)
local stored = call('MGET', unpack(KEYS, n + 1))
local gone = {}

-- Whatever its format, a guard names its owner second.
local function isOfTheTable(guard)
  local owner = string.match(guard, '^%d+|([^|]+)|')
  return owner and isSameTable(owner, truncated)
end

for i = 1, n do
  if stored[i] and isOfTheTable(stored[i]) then
    local storedOrder = order(stored[i], truncate)
    if not storedOrder then
      return {stored[i]}
    elseif storedOrder <= 0 then
      gone[#gone + 1] = KEYS[n + i]
      -- What lies behind a tombstone, or has another type, is not what we wrote.
      local state = select(2, string.match(stored[i], GUARD))
      if state == 'r' and call('TYPE', KEYS[i]).ok == ARGV[2] then
        gone[#gone + 1] = KEYS[i]
      end
    end
  end
end
deleteAll(gone)
return {}

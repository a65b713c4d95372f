-- Sets fields of the hash KEYS[1] that still hold what the caller saw, and answers with the others.
--   ARGV: field, the value seen or '', the new value, field...
local changed = {}
for i = 1, #ARGV, 3 do
  if (redis.call('HGET', KEYS[1], ARGV[i]) or '') == ARGV[i + 1] then
    redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 2])
  else
    changed[#changed + 1] = ARGV[i]
  end
end
return changed

-- Removes the row KEYS[1], if its guard KEYS[2] is still ARGV[1], which is '' for none.
if (redis.call('GET', KEYS[2]) or '') == ARGV[1] then
  redis.call('DEL', KEYS[1])
end
return {}

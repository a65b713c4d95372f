-- Removes the row KEYS[1], if its guard KEYS[2] is still ARGV[1], which is '' for none.
-- The guard becomes the tombstone ARGV[2], unless that is ''.
if (redis.call('GET', KEYS[2]) or '') == ARGV[1] then
  redis.call('DEL', KEYS[1])
  if ARGV[2] ~= '' then
    redis.call('SET', KEYS[2], ARGV[2], 'KEEPTTL')
  end
end
return {}

-- Raises a table's floor, KEYS[1], to the guard ARGV[1]. Answers with a floor it cannot compare.
local floor = redis.call('GET', KEYS[1])
local floorOrder = floor and order(floor, ARGV[1])
if floor and not floorOrder then
  return {floor}
elseif not floor or floorOrder < 0 then
  redis.call('MSET', KEYS[1], ARGV[1])
end
return {}

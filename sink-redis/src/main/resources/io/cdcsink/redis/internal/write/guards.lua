-- What the scripts know of a guard, "FORMAT|OWNER|STATE|TIME|VERSION". See StoredGuard.
local GUARD = '^1|([^|]*)|([rd])|([^|]*)|(.+)$'

-- Whether version a is higher than b, equal to it or lower: 1, 0 or -1. Nil if they have one epoch
-- and two schemes. Lua compares by locale, which is safe here: the first difference is a digit.
local function compare(a, b)
  if a == b then
    return 0
  end
  local epochA, schemeA = string.match(a, '^(%d+):([^:]+):')
  local epochB, schemeB = string.match(b, '^(%d+):([^:]+):')
  if not epochA or not epochB or (epochA == epochB and schemeA ~= schemeB) then
    return nil
  end
  return a > b and 1 or -1
end

-- Compares two guards by version. Nil also if the stored one is damaged or in another format.
local function order(stored, new)
  local version = select(4, string.match(stored, GUARD))
  return version and compare(version, (select(4, string.match(new, GUARD))))
end

-- One owner may begin the other: see RowKeys.
local function isSameTable(owner, other)
  return string.sub(owner, 1, #other) == string.sub(other, 1, #owner)
end

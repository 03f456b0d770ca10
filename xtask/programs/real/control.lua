-- Errors, coroutines, closures and the collector: what rests on longjmp, varargs and callbacks.

print(pcall(error))
print(pcall(error, "plain", 0))
print(select(2, pcall(error, {code = 7})).code)
for _, faulty in ipairs {
  function() return 1 + {} end,
  function() return #5 end,
  function() return 1 // 0 end,
  function() return 1 % 0 end,
  function() return 1.5 | 1 end,
  function() return {} < {} end,
  function() local t = {} t.a.b = 1 end,
  function() return ("x"):rep(1 << 62) end,
  function() return ("x"):bad() end,
  function() return string.format("%d", 0.5) end,
  function() return ("a"):find("[a") end,
  function() return setmetatable(1, {}) end,
} do print(pcall(faulty)) end
for _, text in ipairs {"x = = 1", "goto nowhere", "return '\\q'", "local x <const> = 1; x = 2", "return 0x"} do
  print(load(text, "=chunk"))
end

local function nest(depth)
  if depth == 0 then error(setmetatable({}, {__tostring = function() return "bottom" end})) end
  local _, fault = pcall(nest, depth - 1)
  error(fault)
end
print(pcall(nest, 150))
local function endless(n) return 1 + endless(n + 1) end
print(pcall(endless, 1))
local function through_c() return (("x"):gsub(".", through_c)) end
print(pcall(through_c))
print(load("return " .. ("("):rep(1000) .. "1" .. (")"):rep(1000), "=deep"))
print(xpcall(function() local t; return t[1] end, debug.traceback))

local caught = 0
for i = 1, 200000 do
  local _, value = pcall(error, i)
  caught = caught + value
end
print("caught", caught)

local function permutations(items)
  local function permute(n)
    if n <= 1 then return coroutine.yield(items) end
    for i = 1, n do
      items[n], items[i] = items[i], items[n]
      permute(n - 1)
      items[n], items[i] = items[i], items[n]
    end
  end
  return coroutine.wrap(function() permute(#items) end)
end
local count, hash = 0, 0
for order in permutations {1, 2, 3, 4, 5, 6, 7, 8} do
  count, hash = count + 1, hash * 31 + order[1] * order[4] - order[8]
end
print("permutations", count, hash)

local numbers = coroutine.wrap(function() for n = 2, math.huge do coroutine.yield(n) end end)
local primes = {}
for i = 1, 60 do
  local source, prime = numbers, numbers()
  primes[i] = prime
  numbers = coroutine.wrap(function()
    for n in source do if n % prime ~= 0 then coroutine.yield(n) end end
  end)
end
print(table.concat(primes, " "))

local function guard(name)
  return setmetatable({}, {__close = function(_, fault) print("closing", name, fault) end})
end
local worker = coroutine.create(function(...)
  local outer <close> = guard "outer"
  print(pcall(function(...)
    local inner <close> = guard "inner"
    error(coroutine.yield(select("#", ...), ...), 0)
  end, ...))
  coroutine.yield "parked"
end)
print(coroutine.resume(worker, 1, nil, 2.5, nil))
print(coroutine.resume(worker, "thrown across a yield"))
print(coroutine.close(worker), coroutine.status(worker), coroutine.resume(worker))
print(pcall(coroutine.wrap(function() table.sort({3, 2, 1}, coroutine.yield) end)))

local function account(balance)
  return function(change) balance = balance + change end, function() return balance end
end
local readers = {}
for i = 1, 50000 do
  local deposit, read = account(i)
  deposit(i % 7) deposit(-0.5)
  readers[i] = read
end
local total = 0
for _, read in ipairs(readers) do total = total + read() end
local function countdown(n, sum) if n == 0 then return sum end return countdown(n - 1, sum + n) end
print("closures", total, countdown(1000000, 0))
print(load(string.dump(function(a, b) return a // b, a % b, a ^ b, "dumped" end), "=dump", "b")(-7, 2))

local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
for _, mode in ipairs {"incremental", "generational"} do
  collectgarbage(mode)
  local kept, nodes, finalized = tree(14), 0, 0
  local weak = setmetatable({}, {__mode = "k"})
  for i = 1, 200 do
    local young = setmetatable(tree(10), {__gc = function() finalized = finalized + 1 end})
    nodes, weak[young] = nodes + size(young), {young}
    if i % 50 == 0 then kept[i] = young end
  end
  collectgarbage() collectgarbage()
  local survivors = 0
  for _ in pairs(weak) do survivors = survivors + 1 end
  print(mode, size(kept), nodes, finalized, survivors)
end

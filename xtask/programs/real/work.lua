-- A mixed load for timing: calls, floats, tables, strings, closures and the collector.

local function fibonacci(n)
  return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end
print("calls", fibonacci(30))

local inside = 0
for y = -1, 1, 1 / 100 do
  for x = -2, 1, 1 / 100 do
    local re, im, turns = 0, 0, 0
    while turns < 100 and re * re + im * im < 4 do
      re, im, turns = re * re - im * im + x, 2 * re * im + y, turns + 1
    end
    if turns == 100 then inside = inside + 1 end
  end
end
print("floats", inside)

local composite, primes = {}, 0
for i = 1, 1000000 do composite[i] = false end
for i = 2, #composite do
  if not composite[i] then
    primes = primes + 1
    for multiple = i * i, #composite, i do composite[multiple] = true end
  end
end
composite = nil
print("arrays", primes)

local seed, words, counts = 1, {}, {}
for i = 1, 60000 do
  seed = (seed * 1103515245 + 12345) % 2147483648
  words[i] = string.format("%x", seed >> 14)
end
table.sort(words, function(a, b) return a > b end)
for word in table.concat(words, " "):gsub("[aeiou]", string.upper):gmatch("%w+") do
  counts[word] = (counts[word] or 0) + 1
end
print("strings", words[1], counts[words[#words]])

local Tree = {}
Tree.__index = Tree
function Tree.grow(depth)
  if depth == 0 then return setmetatable({}, Tree) end
  return setmetatable({ left = Tree.grow(depth - 1), right = Tree.grow(depth - 1) }, Tree)
end
function Tree:size()
  return self.left and 1 + self.left:size() + self.right:size() or 1
end
local nodes = 0
for _ = 1, 50 do nodes = nodes + Tree.grow(12):size() end
print("objects", nodes)

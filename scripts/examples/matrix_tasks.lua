-- Multiplies two matrices, then runs two parallel branches: one prints the product, and the other multiplies
-- the product by a vector and prints the result.
local cl = require "tycho"

local ctx <close> = cl.context()
local kernel = ctx:program_file("../../kernels/examples/matrix.cl"):kernel "multiply"

local a = ctx:buffer("int", { 1, 2, 3, 4, 5, 6 }) -- 2 rows of 3
local b = ctx:buffer("int", { 7, 8, 9, 10, 11, 12 }) -- 3 rows of 2
local vector = ctx:buffer("int", { 1, 10 })
local product, result = ctx:buffer("int", 4), ctx:buffer("int", 2)

-- A recording's result is the data of its last read, which the following host step receives.
local multiply = ctx:record(function()
  kernel:run({ 2, 2 }, a, b, product, 3, 2)
  product:read_async()
end)
local apply = ctx:record(function()
  kernel:run({ 1, 2 }, product, vector, result, 2, 1)
  result:read_async()
end)

local function make_print_task(format)
  return cl.task(function(numbers)
    print(format:format(table.unpack(numbers)))
    return table.concat(numbers, " ")
  end)
end
local show_product = make_print_task "product: [%d %d; %d %d]"
local show_vector = make_print_task "product * vector: [%d %d]"

local plan = multiply + (show_product * (apply + show_vector))
local product_text, vector_text = plan:run()
assert(product_text == "58 64 139 154")
assert(vector_text == "698 1679")

---@meta

---@class tycho.BenchRange: tycho.Range
---@field runs? integer The number of launches to time. By default at least 5, and as many as fit in 0.2 s, up to 1,000.

---The device time of one launch, in seconds. `tostring` shows the median, the spread and the count.
---@class tycho.Timing
---@field median number
---@field spread number The interquartile range.
---@field min number
---@field max number
---@field runs integer
---@field times number[] The samples, in the order of measurement.

---A value passes when it is within any of the bounds given. With none, the comparison is exact.
---@class tycho.Tolerance
---@field absolute? number
---@field relative? number A fraction of the expected value.
---@field ulp? number Units in the last place.
---@field type? "half"|"float"|"double" The precision of numbers in tables and structs.

---If `size` or `args` is a function, it is called for each variant.
---@class tycho.TuneOptions
---@field size integer|tycho.Range|(fun(define: table): any) As for `run`. If it has a `group`, no other is tried.
---@field args? tycho.Argument[]|(fun(define: table, group: any): any) Defaults to the bound arguments; required with `define`.
---@field define? table<string, any> For each macro a list of values, or one value. Every combination is built.
---@field groups? (integer|integer[]|"auto")[] Defaults to the automatic size, plus common sizes if the kernel allows any.
---@field expect? table<string, table|tycho.Buffer|tycho.Image> By parameter name; by default, the first variant's result.
---@field tolerance? tycho.Tolerance The tolerance for comparing results; exact by default.
---@field runs? integer The number of launches to time for each variant. By default at least 5, and as many as fit in 0.1 s.

---One combination of defines and group. `tostring` describes it in a line.
---@class tycho.Variant
---@field define table<string, any>
---@field group? integer|integer[]|"auto" `nil` where Tycho or the kernel chooses it.
---@field range tycho.Range The size with that group, for `run`.
---@field time? tycho.Timing `nil` if the variant was skipped.
---@field problem? string Why the variant was skipped.
---@field kernel? tycho.Kernel The kernel built with `define`. Only the best variant has one.

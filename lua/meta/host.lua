---@meta

---The functions that src/cli passes to the executable's commands. They are not part of the API.
---@class tycho.cli.Host
---@field is_interactive boolean Whether standard input is a terminal.
---@field was_interrupted fun(): boolean Whether Ctrl-C was pressed since the last call of `catch_interrupt`.
---@field ignore_interrupt fun() Makes Ctrl-C do nothing in this process.
---@field setenv fun(name: string, value: string?) Removes the variable if `value` is `nil`.
---@field get_executable_path fun(): string
---@field sleep fun(seconds: number)
---@field new_editor? fun(): tycho.cli.Editor Absent on Windows, whose console edits lines itself.
local Host = {}

---Makes the next Ctrl-C raise "interrupted!". The process ends if the error cannot be raised within a second.
---@param disables_timeout boolean? Whether the process continues even then.
function Host.catch_interrupt(disables_timeout) end

---@param arguments string[] The program and its arguments.
---@param descriptor integer The child's file descriptor for the pipe that `read_output` reads.
---@return tycho.cli.Child
function Host.spawn(arguments, descriptor) end

---A child process. It is killed when this value is closed, or when the parent process ends.
---@class tycho.cli.Child
local Child = {}

---Waits up to `timeout` seconds for output on the pipe.
---@param timeout number
---@return string output
---@return integer? status Set once the child has ended: 128 + N after signal N, and 127 if it could not start.
---@return string? signal The description of the signal that ended the child.
function Child:read_output(timeout) end

---A line editor on the terminal.
---@class tycho.cli.Editor
---@field add_history fun(self: tycho.cli.Editor, line: string)
local Editor = {}

---@param prompt string
---@param complete fun(before_cursor: string): insertion: string?, choices: string?
---@return string? line The line with its newline, or `nil` at the end of the input.
function Editor:read(prompt, complete) end

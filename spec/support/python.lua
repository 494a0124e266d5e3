local support = require "spec.support"

-- Runs Python code in `directory` with NumPy as `np` and Pillow's `Image`, and returns its output. Skips the
-- spec if either is missing.
return function(directory, code)
  local interpreter = os.getenv "SPEC_PYTHON" or "/usr/bin/python3"
  local result = support.run_command(
    { interpreter, "-c", "import numpy as np\nfrom PIL import Image\n" .. code },
    { cwd = directory, env = { LD_PRELOAD = false } }
  )
  support.skip_unless(
    result.status ~= 127 and not result.stderr:find "ModuleNotFound",
    "NumPy or Pillow is missing"
  )
  return support.get_output(result)
end

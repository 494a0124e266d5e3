"""Checks the structure of src/, and exits with status 1 if it is violated.

Usage: check_layers.py BUILD_DIRECTORY, from the repository's root, after a build.
"""

import re
import subprocess
import sys
from pathlib import Path

# A directory may include and call only itself and the directories before it.
LAYERS = ["base", "os", "opencl", "runtime", "memory", "program", "command", "array", "interop", "lua", "cli"]

# The libc functions that do not involve the operating system. Only src/os may call any other.
PORTABLE_FUNCTIONS = re.compile(
    r"mem\w+|str(?!signal)\w+|v?sn?printf|sscanf|malloc|calloc|realloc|free|qsort|bsearch|abort|l?l?abs"
    r"|aligned_alloc|_?(set|long)jmp|fe[gs]etenv"
    r"|(ceil|floor|round|rint|trunc|fmin|fmax|fmod|c?pow|ldexp|frexp|sqrt|nextafter|nearbyint)f?|to(low|upp)er"
    r"|__(ctype|errno|stack_chk|tls_get|gcc_personality|isoc\d+|assert|popcount|u?div|u?mod|muldc3)\w*"
    r"|_GLOBAL_OFFSET_TABLE_|_Unwind_Resume|__dso_handle"
)
# The executable may also use libedit and the standard streams.
EXECUTABLE_FUNCTIONS = re.compile(r"el_\w+|history(_\w+)?|f?printf|f?puts|fwrite|fflush|std(in|out|err)|exit")


def get_layer_index(path):
    return LAYERS.index(path.parts[1])


def find_include_errors(source):
    layer = source.parts[1]
    for header in re.findall(r'^#\s*include [<"](.+)[>"]', source.read_text(), re.MULTILINE):
        directory = header.split("/")[0]
        if directory in LAYERS and LAYERS.index(directory) > LAYERS.index(layer):
            yield f"{source}: includes {header} from a higher layer"
        elif directory in LAYERS and layer == "cli" and directory not in ("cli", "os"):
            yield f"{source}: includes {header}, but the executable uses the library only through tycho.h"
        elif header.startswith("os/executable/") and layer != "cli" and source.parts[2] != "executable":
            yield f"{source}: includes {header}, which is not linked into the library"
        elif directory == "CL" and layer != "opencl":
            yield f"{source}: includes {header}, but only src/opencl may include OpenCL's headers"
        elif header in ("lua.h", "lauxlib.h", "lualib.h", "tycho.h") and layer not in ("lua", "cli"):
            yield f"{source}: includes {header}, but the layers below src/lua do not depend on Lua"


def read_symbols(object_file, selection):
    output = subprocess.check_output(["nm", "--extern-only", "--just-symbols", selection, object_file], text=True)
    return output.split()


def find_external_symbol_errors(source, symbol):
    layer = source.parts[1]
    if re.fullmatch(r"cl[A-Z]\w+", symbol):
        if layer != "opencl":
            yield f"{source}: calls {symbol} directly; call it through the function table ty_cl"
    elif layer != "os" and not re.match(r"lua|ty_embedded_", symbol):
        function = re.sub(r"^__(\w+)_chk$", r"\1", symbol)
        is_exempt = layer == "cli" and EXECUTABLE_FUNCTIONS.fullmatch(function)
        if not is_exempt and not PORTABLE_FUNCTIONS.fullmatch(function):
            yield f"{source}: calls {symbol}; operating-system calls belong in src/os"


def find_shortest_cycle(dependencies, start):
    """Returns the files of a shortest cycle through `start`, or None, by a breadth-first search."""
    paths, visited = [[start]], set()
    for path in paths:
        if start in dependencies[path[-1]]:
            return path
        paths += [[*path, file] for file in dependencies[path[-1]] if file not in visited]
        visited.update(dependencies[path[-1]])
    return None


def find_cycle_errors(dependencies):
    """`dependencies[user][definer]` is a symbol that the first file takes from the second."""
    cycles = filter(None, (find_shortest_cycle(dependencies, file) for file in dependencies))
    for cycle in {frozenset(cycle): cycle for cycle in cycles}.values():
        edges = zip(cycle, [*cycle[1:], cycle[0]])
        yield "call cycle: " + "; ".join(f"{user} uses {dependencies[user][definer]}" for user, definer in edges)


def find_symbol_errors(build_directory):
    objects = {source: build_directory / source.with_suffix(".o") for source in sorted(Path("src").rglob("*.c"))}
    objects = {source: object_file for source, object_file in objects.items() if object_file.exists()}
    if not objects:
        yield f"{build_directory} has no object files"
    definers = {symbol: source for source, file in objects.items() for symbol in read_symbols(file, "--defined-only")}
    dependencies = {source: {} for source in objects}
    for source, object_file in objects.items():
        for symbol in read_symbols(object_file, "--undefined-only"):
            definer = definers.get(symbol)
            if not definer:
                yield from find_external_symbol_errors(source, symbol)
            elif get_layer_index(definer) > get_layer_index(source):
                yield f"{source}: uses {symbol} from {definer}, in a higher layer"
            else:
                dependencies[source][definer] = symbol
    yield from find_cycle_errors(dependencies)


def find_lua_errors():
    for source in Path("lua/tycho").rglob("*.lua"):
        if source.parts[2] != "cli" and re.search(r'require *\(?"tycho\.cli\.', source.read_text()):
            yield f"{source}: the library requires a module of the executable"


def main():
    errors = [error for source in sorted(Path("src").glob("*/**/*.[ch]")) for error in find_include_errors(source)]
    errors += [*find_symbol_errors(Path(sys.argv[1])), *find_lua_errors()]
    for error in errors:
        print(error, file=sys.stderr)
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main())

# The source files, as glob patterns. CMakeLists.txt reads this file too, so each list is one plain line.
LIBRARY_PATTERNS = src/*/*.c src/lua/*/*.c src/os/${PLATFORM}/*.c
EXECUTABLE_PATTERNS = src/cli/*.c src/cli/${PLATFORM}/*.c src/os/executable/${PLATFORM}/*.c
EMBEDDED_PATTERNS = lua/tycho/*.lua lua/tycho/*/*.lua lua/tycho/*/*/*.lua lua/tycho/*/*/*/*.lua kernels/*.cl kernels/*/*.cl
# Matches of LIBRARY_PATTERNS and EMBEDDED_PATTERNS that are not part of the library.
EXCLUDED_PATTERNS = src/cli/*.c kernels/examples/*.cl

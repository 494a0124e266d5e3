# Writes embedded.c in OUTPUT_DIRECTORY, as scripts/dev/embed.lua does for the Makefile. A project that builds its
# own Lua, or cross-compiles, may have no interpreter to run that script with.
cmake_minimum_required(VERSION 4.4)
file(READ ${OUTPUT_DIRECTORY}/embedded_files.txt paths)
string(STRIP "${paths}" paths)
foreach(path IN LISTS paths)
  string(REGEX REPLACE "^kernels/" "" name ${path})
  if(path MATCHES "^lua/(.*)/init\\.lua$" OR path MATCHES "^lua/(.*)\\.lua$")
    string(REPLACE "/" "." name ${CMAKE_MATCH_1})
  endif()
  file(READ ${path} digits HEX)
  file(SIZE ${path} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
  string(APPEND entries "  {\"${name}\", (const unsigned char *)\"${bytes}\", ${size}},\n")
endforeach()
string(SHA256 fingerprint "${entries}")
file(WRITE ${OUTPUT_DIRECTORY}/embedded.c "#include \"lua/support/embedded.h\"
const ty_embedded_file ty_embedded_files[] = {\n${entries}  {}};
const char ty_embedded_fingerprint[] = \"${fingerprint}\";\n")

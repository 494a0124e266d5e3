# Builds the library as the target tycho::tycho; see docs/embedding.md. The Makefile builds everything else.
cmake_minimum_required(VERSION 4.4)
file(STRINGS src/tycho.h version_line REGEX "define TYCHO_VERSION \"(.*)\"")
project(tycho VERSION ${CMAKE_MATCH_1} DESCRIPTION "OpenCL compute for Lua" SPDX_LICENSE MIT LANGUAGES C)

if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" OR MSVC)
  message(FATAL_ERROR "Tycho's source needs GCC, not ${CMAKE_C_COMPILER_ID}. Build the DLL with MinGW-w64, "
    "and use it through find_package(tycho).")
endif()

set(TYCHO_LUA_TARGET "" CACHE STRING "The target of the program's Lua; if empty, the system's Lua is used")
set(lua_target ${TYCHO_LUA_TARGET})
if(NOT lua_target)
  find_package(Lua 5.4 REQUIRED)
  set(lua_target tycho::lua)
  add_library(${lua_target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${lua_target} INTERFACE ${LUA_INCLUDE_DIR})
  target_link_libraries(${lua_target} INTERFACE ${LUA_LIBRARIES})
elseif(NOT TARGET ${lua_target})
  message(FATAL_ERROR "TYCHO_LUA_TARGET is '${lua_target}', which is not a target. Define it before adding Tycho.")
endif()

# A shared Tycho cannot reach the functions of a Lua that is linked into the program with hidden visibility.
get_target_property(lua_type ${lua_target} TYPE)
if(lua_type MATCHES "STATIC|OBJECT")
  if(TYCHO_SHARED)
    message(FATAL_ERROR "TYCHO_SHARED needs a shared Lua, but '${lua_target}' has the type ${lua_type}.")
  endif()
else()
  option(TYCHO_SHARED "Build a shared library instead of a static one" ${BUILD_SHARED_LIBS})
endif()
option(TYCHO_INSTALL "Install the library, its header and its CMake package" ${PROJECT_IS_TOP_LEVEL})

find_package(Threads REQUIRED)
find_path(TYCHO_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(TYCHO_STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
find_path(TYCHO_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(PLATFORM posix)
if(WIN32)
  set(PLATFORM windows)
endif()

# Sets `output` to the files that match the list `name` of sources.mk.
function(tycho_glob_sources output name)
  file(STRINGS sources.mk line REGEX "^${name} = (.*)")
  string(CONFIGURE "${CMAKE_MATCH_1}" patterns)
  string(REPLACE " " ";" patterns "${patterns}")
  file(GLOB files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
  set(${output} ${files} PARENT_SCOPE)
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sources.mk src/tycho.h)
tycho_glob_sources(source_files LIBRARY_PATTERNS)
tycho_glob_sources(embedded_files EMBEDDED_PATTERNS)
tycho_glob_sources(excluded_files EXCLUDED_PATTERNS)
list(REMOVE_ITEM source_files ${excluded_files})
list(REMOVE_ITEM embedded_files ${excluded_files})

file(CONFIGURE OUTPUT embedded_files.txt CONTENT "${embedded_files}")
add_custom_command(OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT_DIRECTORY=${PROJECT_BINARY_DIR} -P cmake/embed.cmake
  DEPENDS cmake/embed.cmake ${PROJECT_BINARY_DIR}/embedded_files.txt ${embedded_files}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)

if(TYCHO_SHARED)
  add_library(tycho SHARED)
  target_compile_definitions(tycho PRIVATE TYCHO_BUILD_SHARED)
else()
  add_library(tycho STATIC)
endif()
add_library(tycho::tycho ALIAS tycho)

# The copy keeps the library's private headers off the program's include path.
configure_file(src/tycho.h include/tycho.h COPYONLY)
target_sources(tycho
  PRIVATE ${source_files} embedded.c
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_BINARY_DIR}/include FILES ${PROJECT_BINARY_DIR}/include/tycho.h)
target_include_directories(tycho BEFORE PRIVATE src)
target_include_directories(tycho SYSTEM PRIVATE
  ${TYCHO_OPENCL_INCLUDE_DIR} ${TYCHO_STB_INCLUDE_DIR} ${TYCHO_XXHASH_INCLUDE_DIR})
set_target_properties(tycho PROPERTIES
  C_STANDARD 23 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD OFF VERSION ${PROJECT_VERSION} SOVERSION 0 DLL_NAME_WITH_SOVERSION OFF)
target_compile_definitions(tycho PRIVATE _GNU_SOURCE)
# Tycho tests for NaN and infinity, so it overrides a -ffast-math of the enclosing project. The Makefile explains the rest.
target_compile_options(tycho PRIVATE -fno-fast-math -fexceptions $<$<NOT:$<PLATFORM_ID:Windows>>:-fno-plt>)
set_property(SOURCE src/base/codec.c PROPERTY COMPILE_OPTIONS -fwrapv)
target_link_libraries(tycho PRIVATE Threads::Threads m)
if(TYCHO_SHARED AND WIN32)
  set_target_properties(tycho PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
  target_link_options(tycho PRIVATE -static)
endif()

if(TYCHO_SHARED AND NOT WIN32)
  target_link_libraries(tycho PRIVATE $<COMPILE_ONLY:${lua_target}> INTERFACE ${lua_target})
  target_link_options(tycho PRIVATE LINKER:-z,nodelete)
else()
  target_link_libraries(tycho PUBLIC ${lua_target})
endif()

if(TYCHO_INSTALL)
  include(GNUInstallDirs)
  install(TARGETS tycho FILE_SET HEADERS)
  set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tycho)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
    OUTPUT_VARIABLE RELATIVE_INCLUDE_DIRECTORY)
  set(VERSION ${PROJECT_VERSION})
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" LUA_VERSION "${Lua_VERSION}")
  foreach(name tycho-config.cmake tycho-config-version.cmake)
    configure_file(cmake/${name}.in package/${name} @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/package/${name} DESTINATION ${package_directory})
  endforeach()
endif()

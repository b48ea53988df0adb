cmake_minimum_required(VERSION 3.25)
project(
  pvanalyze
  VERSION 1.0.0
  DESCRIPTION "Command-line analyzer for .NET traces"
  LANGUAGES C CXX)

option(PVANALYZE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PVANALYZE_STATIC "Link every library into the program" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# -O3 takes longer to compile, and runs no faster.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/dependencies.cmake)
include(cmake/developer-options.cmake)
include(cmake/sources.cmake)

add_subdirectory(src)
include(cmake/packaging.cmake)

if(PVANALYZE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

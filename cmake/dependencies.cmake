# Each library comes from the system if it is there, and is otherwise fetched at a pinned tag.
include(FetchContent)

macro(pvanalyze_require name version repository tag)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND OR ${name}_VERSION VERSION_LESS ${version})
    message(STATUS "${name} ${version} or later is not installed; fetching ${tag}")
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

set(FMT_INSTALL OFF CACHE BOOL "")
set(FMT_SYSTEM_HEADERS ON CACHE BOOL "")
set(JSON_SystemInclude ON CACHE BOOL "")
pvanalyze_require(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
pvanalyze_require(fmt 9.1 fmtlib/fmt 11.0.2)
pvanalyze_require(nlohmann_json 3.11 nlohmann/json v3.11.3)
pvanalyze_require(tsl-robin-map 1.0 Tessil/robin-map v1.3.0)
if(PVANALYZE_TESTS)
  pvanalyze_require(Catch2 2.13 catchorg/Catch2 v3.7.1)
endif()
find_package(Threads REQUIRED)

# zlib and minizip, its reader of zip files. Archives are preferred, so that the program is one file.
block()
  list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
  find_package(ZLIB QUIET GLOBAL)
  find_path(MINIZIP_INCLUDE_DIR unzip.h PATH_SUFFIXES minizip)
  find_library(MINIZIP_LIBRARY minizip)
endblock()

if(TARGET ZLIB::ZLIB AND MINIZIP_INCLUDE_DIR AND MINIZIP_LIBRARY)
  add_library(pvanalyze_zip INTERFACE)
  target_include_directories(pvanalyze_zip SYSTEM INTERFACE ${MINIZIP_INCLUDE_DIR})
  target_link_libraries(pvanalyze_zip INTERFACE ${MINIZIP_LIBRARY} ZLIB::ZLIB)
else()
  message(STATUS "zlib with minizip is not installed; building both from zlib's source")
  # zlib's own CMake files do not build minizip, so a folder that has none is named and only the source is taken.
  FetchContent_Declare(zlib GIT_REPOSITORY https://github.com/madler/zlib.git GIT_TAG v1.3.1 GIT_SHALLOW ON
                       SOURCE_SUBDIR doc)
  FetchContent_MakeAvailable(zlib)
  set(zip_sources adler32 compress crc32 deflate inffast inflate inftrees trees zutil
                  contrib/minizip/ioapi contrib/minizip/unzip contrib/minizip/zip)
  list(TRANSFORM zip_sources REPLACE "(.+)" "${zlib_SOURCE_DIR}/\\1.c")
  add_library(pvanalyze_zip STATIC ${zip_sources})
  set_target_properties(pvanalyze_zip PROPERTIES UNITY_BUILD OFF)
  target_include_directories(pvanalyze_zip SYSTEM PUBLIC ${zlib_SOURCE_DIR} ${zlib_SOURCE_DIR}/contrib/minizip)
endif()

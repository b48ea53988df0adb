# Each library comes from the system if it is there, and is otherwise fetched at a pinned tag.
include(FetchContent)

# Gets the source alone: naming a folder that does not exist keeps CMake from adding the library's own rules.
macro(pvanalyze_fetch name repository tag)
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON
                       SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR fetched_source BINARY_DIR fetched_binary)
endmacro()

macro(pvanalyze_require name version repository tag)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    message(STATUS "${name} is not installed; fetching ${tag}")
    pvanalyze_fetch(${name} ${repository} ${tag})
    add_subdirectory(${fetched_source} ${fetched_binary} EXCLUDE_FROM_ALL SYSTEM)
  elseif(${name}_VERSION VERSION_LESS ${version})
    message(FATAL_ERROR "${name} ${${name}_VERSION} is older than ${version}. Upgrade it, or have it fetched with "
                        "-DCMAKE_DISABLE_FIND_PACKAGE_${name}=ON.")
  endif()
endmacro()

# Makes `target` stand for an installed library, if there is one. Archives are preferred, so that the program is one file.
# The cache variables NAME_HEADER_FOLDER and NAME_ARCHIVE can point to another, or be false to have it fetched.
function(pvanalyze_find_archive target name header library)
  cmake_parse_arguments(PARSE_ARGV 4 find "" "" PATH_SUFFIXES)
  list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
  find_path(${name}_HEADER_FOLDER ${header} PATH_SUFFIXES ${find_PATH_SUFFIXES})
  find_library(${name}_ARCHIVE ${library})
  if(${name}_HEADER_FOLDER AND ${name}_ARCHIVE)
    add_library(${target} INTERFACE)
    target_include_directories(${target} SYSTEM INTERFACE ${${name}_HEADER_FOLDER})
    target_link_libraries(${target} INTERFACE ${${name}_ARCHIVE})
  endif()
endfunction()

pvanalyze_require(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
pvanalyze_require(fmt 9.1 fmtlib/fmt 11.0.2)
pvanalyze_require(nlohmann_json 3.11 nlohmann/json v3.11.3)
pvanalyze_require(tsl-robin-map 1.2 Tessil/robin-map v1.3.0)
if(PVANALYZE_TESTS)
  pvanalyze_require(Catch2 2.13 catchorg/Catch2 v3.7.1)
endif()
find_package(Threads REQUIRED)

# zlib, for gzip, and minizip, its reader of zip files.
block()
  list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
  find_package(ZLIB QUIET GLOBAL)
endblock()
if(TARGET ZLIB::ZLIB)
  pvanalyze_find_archive(pvanalyze_zip MINIZIP unzip.h minizip PATH_SUFFIXES minizip)
endif()
if(TARGET pvanalyze_zip)
  target_link_libraries(pvanalyze_zip INTERFACE ZLIB::ZLIB)
else()
  message(STATUS "zlib with minizip is not installed; building both from zlib's source")
  pvanalyze_fetch(zlib madler/zlib v1.3.1) # Its own rules do not build minizip.
  set(zip_sources adler32 compress crc32 deflate inffast inflate inftrees trees zutil
                  contrib/minizip/ioapi contrib/minizip/unzip contrib/minizip/zip)
  list(TRANSFORM zip_sources REPLACE "(.+)" "${zlib_SOURCE_DIR}/\\1.c")
  add_library(pvanalyze_zip STATIC ${zip_sources})
  set_target_properties(pvanalyze_zip PROPERTIES UNITY_BUILD OFF)
  target_include_directories(pvanalyze_zip SYSTEM PUBLIC ${zlib_SOURCE_DIR} ${zlib_SOURCE_DIR}/contrib/minizip)
endif()

# ICU, for UTF-8 and UTF-16. Only macros in its headers are used, so nothing is linked.
find_path(ICU_HEADER_FOLDER unicode/utf8.h PATHS /opt/homebrew/opt/icu4c/include /usr/local/opt/icu4c/include)
if(NOT ICU_HEADER_FOLDER)
  message(STATUS "ICU is not installed; fetching its headers")
  pvanalyze_fetch(icu unicode-org/icu release-72-1)
  set(ICU_HEADER_FOLDER ${fetched_source}/icu4c/source/common)
endif()
add_library(pvanalyze_unicode INTERFACE)
target_include_directories(pvanalyze_unicode SYSTEM INTERFACE ${ICU_HEADER_FOLDER})

# elfutils, for the symbols and the unwinding tables of native code. Only the kernel's sampler needs it.
add_library(pvanalyze_elf INTERFACE)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  pvanalyze_find_archive(pvanalyze_libdw LIBDW elfutils/libdw.h dw)
  pvanalyze_find_archive(pvanalyze_libelf LIBELF gelf.h elf)
  if(NOT TARGET pvanalyze_libdw OR NOT TARGET pvanalyze_libelf)
    message(FATAL_ERROR "elfutils is not installed. Its package is libdw-dev, or elfutils-devel.")
  endif()
  target_link_libraries(pvanalyze_libdw INTERFACE pvanalyze_libelf)
  target_link_libraries(pvanalyze_libelf INTERFACE pvanalyze_zip)
  find_library(ZSTD_ARCHIVE NAMES libzstd.a zstd) # From version 0.189 it needs this too.
  if(ZSTD_ARCHIVE)
    target_link_libraries(pvanalyze_libelf INTERFACE ${ZSTD_ARCHIVE})
  endif()
  target_link_libraries(pvanalyze_elf INTERFACE pvanalyze_libdw)
endif()

# pugixml, for the manifests in ETL files.
pvanalyze_find_archive(pvanalyze_xml PUGIXML pugixml.hpp pugixml)
if(NOT TARGET pvanalyze_xml)
  message(STATUS "pugixml is not installed; building it from source")
  pvanalyze_fetch(pugixml zeux/pugixml v1.14)
  add_library(pvanalyze_xml STATIC ${pugixml_SOURCE_DIR}/src/pugixml.cpp)
  target_include_directories(pvanalyze_xml SYSTEM PUBLIC ${pugixml_SOURCE_DIR}/src)
endif()

# PCRE2, for the patterns of --focus, --hide and --root.
pvanalyze_find_archive(pvanalyze_regex PCRE2 pcre2.h pcre2-8)
if(NOT TARGET pvanalyze_regex)
  message(STATUS "PCRE2 is not installed; building it from source")
  pvanalyze_fetch(pcre2 PCRE2Project/pcre2 pcre2-10.44)
  set(PCRE2_BUILD_TESTS OFF CACHE INTERNAL "")
  set(PCRE2_BUILD_PCRE2GREP OFF CACHE INTERNAL "")
  set(PCRE2_SHOW_REPORT OFF CACHE INTERNAL "")
  add_subdirectory(${fetched_source} ${fetched_binary} EXCLUDE_FROM_ALL SYSTEM)
  set_target_properties(pcre2-8-static PROPERTIES UNITY_BUILD OFF)
  add_library(pvanalyze_regex INTERFACE)
  target_include_directories(pvanalyze_regex SYSTEM INTERFACE ${fetched_binary})
  target_link_libraries(pvanalyze_regex INTERFACE pcre2-8-static)
endif()
target_compile_definitions(pvanalyze_regex INTERFACE PCRE2_STATIC)

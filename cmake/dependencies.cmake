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

pvanalyze_require(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
pvanalyze_require(fmt 9.1 fmtlib/fmt 11.0.2)
pvanalyze_require(nlohmann_json 3.11 nlohmann/json v3.11.3)
pvanalyze_require(tsl-robin-map 1.2 Tessil/robin-map v1.3.0)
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
  pvanalyze_fetch(zlib madler/zlib v1.3.1) # Its own rules do not build minizip.
  set(zip_sources adler32 compress crc32 deflate inffast inflate inftrees trees zutil
                  contrib/minizip/ioapi contrib/minizip/unzip contrib/minizip/zip)
  list(TRANSFORM zip_sources REPLACE "(.+)" "${zlib_SOURCE_DIR}/\\1.c")
  add_library(pvanalyze_zip STATIC ${zip_sources})
  set_target_properties(pvanalyze_zip PROPERTIES UNITY_BUILD OFF)
  target_include_directories(pvanalyze_zip SYSTEM PUBLIC ${zlib_SOURCE_DIR} ${zlib_SOURCE_DIR}/contrib/minizip)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/isal.cmake)

# pugixml, for the manifests in ETL files.
block()
  list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
  find_path(PUGIXML_INCLUDE_DIR pugixml.hpp)
  find_library(PUGIXML_LIBRARY pugixml)
endblock()

if(PUGIXML_INCLUDE_DIR AND PUGIXML_LIBRARY)
  add_library(pvanalyze_xml INTERFACE)
  target_include_directories(pvanalyze_xml SYSTEM INTERFACE ${PUGIXML_INCLUDE_DIR})
  target_link_libraries(pvanalyze_xml INTERFACE ${PUGIXML_LIBRARY})
else()
  message(STATUS "pugixml is not installed; building it from source")
  pvanalyze_fetch(pugixml zeux/pugixml v1.14)
  add_library(pvanalyze_xml STATIC ${pugixml_SOURCE_DIR}/src/pugixml.cpp)
  target_include_directories(pvanalyze_xml SYSTEM PUBLIC ${pugixml_SOURCE_DIR}/src)
endif()

# PCRE2, for the patterns of --focus, --hide and --root.
block()
  list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
  find_path(PCRE2_HEADER_FOLDER pcre2.h)
  find_library(PCRE2_ARCHIVE pcre2-8)
endblock()

add_library(pvanalyze_regex INTERFACE)
target_compile_definitions(pvanalyze_regex INTERFACE PCRE2_STATIC)
if(PCRE2_HEADER_FOLDER AND PCRE2_ARCHIVE)
  target_include_directories(pvanalyze_regex SYSTEM INTERFACE ${PCRE2_HEADER_FOLDER})
  target_link_libraries(pvanalyze_regex INTERFACE ${PCRE2_ARCHIVE})
else()
  message(STATUS "PCRE2 is not installed; building it from source")
  pvanalyze_fetch(pcre2 PCRE2Project/pcre2 pcre2-10.44)
  set(PCRE2_BUILD_TESTS OFF CACHE INTERNAL "")
  set(PCRE2_BUILD_PCRE2GREP OFF CACHE INTERNAL "")
  set(PCRE2_SHOW_REPORT OFF CACHE INTERNAL "")
  add_subdirectory(${fetched_source} ${fetched_binary} EXCLUDE_FROM_ALL SYSTEM)
  set_target_properties(pcre2-8-static PROPERTIES UNITY_BUILD OFF)
  target_include_directories(pvanalyze_regex SYSTEM INTERFACE ${fetched_binary})
  target_link_libraries(pvanalyze_regex INTERFACE pcre2-8-static)
endif()

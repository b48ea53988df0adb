# The modules that read traces and names. The small fuzz targets need no others.
add_library(pvanalyze_readers STATIC)
pvanalyze_add_folders(pvanalyze_readers base trace sources schema symbols)
pvanalyze_add_folders(pvanalyze_readers record)
pvanalyze_add_folders(pvanalyze_readers listings)
# A unit of its own: the compiler limits how much a unit grows by inlining, and these loops need their share.
pvanalyze_add_folders(pvanalyze_readers sources/etl)
if(WIN32)
  pvanalyze_add_folders(pvanalyze_readers base/windows)
else()
  pvanalyze_add_folders(pvanalyze_readers base/posix)
endif()
pvanalyze_embed(pvanalyze_readers schema/*.txt listings/*.il)
target_include_directories(pvanalyze_readers PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(
  pvanalyze_readers
  PUBLIC fmt::fmt-header-only nlohmann_json::nlohmann_json tsl::robin_map Threads::Threads
  PRIVATE pvanalyze_elf pvanalyze_unicode pvanalyze_zip pvanalyze_xml pvanalyze_regex
          pvanalyze_diff pvanalyze_digest pvanalyze_x64)
if(PVANALYZE_SANITIZE_READERS)
  pvanalyze_sanitize_library(pvanalyze_readers)
endif()

add_library(pvanalyze_core STATIC)
pvanalyze_add_folders(pvanalyze_core analysis profile)
pvanalyze_add_folders(pvanalyze_core report export commands cli)
pvanalyze_embed(pvanalyze_core report/html/*.css report/html/*.js)
target_compile_definitions(pvanalyze_core PRIVATE PVANALYZE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pvanalyze_core PUBLIC pvanalyze_readers PRIVATE CLI11::CLI11)

add_executable(pvanalyze main.cpp)
target_link_libraries(pvanalyze PRIVATE pvanalyze_core)
if(PVANALYZE_STATIC OR MINGW)
  target_link_options(pvanalyze PRIVATE -static -s -Wl,--gc-sections)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT APPLE AND NOT PVANALYZE_SANITIZE
       AND NOT PVANALYZE_SANITIZE_READERS)
  # Loading the shared C++ library takes longer than answering a question about a small trace.
  target_link_options(pvanalyze PRIVATE -static-libstdc++ -static-libgcc)
endif()

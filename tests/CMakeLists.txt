# What makes traces and runs the program in memory. The tests, the fuzzer and the trace tool share it.
add_library(pvanalyze_support STATIC)
pvanalyze_add_folders(pvanalyze_support support)
target_include_directories(pvanalyze_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pvanalyze_support PUBLIC pvanalyze_core PRIVATE pvanalyze_zip)
target_compile_options(pvanalyze_support PRIVATE -O1)
target_compile_definitions(pvanalyze_support PRIVATE PVANALYZE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                     PVANALYZE_BINARY_DIR="${PROJECT_BINARY_DIR}")

add_executable(pvanalyze_traces tools/make_traces.cpp)
target_link_libraries(pvanalyze_traces PRIVATE pvanalyze_support)

add_executable(pvanalyze_stand_in tools/stand_in.cpp)
target_link_libraries(pvanalyze_stand_in PRIVATE pvanalyze_support)

add_executable(pvanalyze_wpr_stand_in tools/wpr_stand_in.cpp)
target_compile_features(pvanalyze_wpr_stand_in PRIVATE cxx_std_20)

if(NOT PVANALYZE_SANITIZE STREQUAL thread)
  add_subdirectory(fuzz)
endif()
if(PVANALYZE_FUZZ)
  return()
endif()

add_executable(pvanalyze_tests)
if(UNIX)
  pvanalyze_add_folders(pvanalyze_tests unit cli property project shell)
  add_dependencies(pvanalyze_tests pvanalyze_stand_in pvanalyze_wpr_stand_in pvanalyze)
  add_executable(pvanalyze_floor bench/floor.cpp)
  add_executable(pvanalyze_etl_floor bench/etl_floor.cpp)
  target_link_libraries(pvanalyze_etl_floor PRIVATE pvanalyze_core)
else()
  pvanalyze_add_folders(pvanalyze_tests unit cli property project)
endif()
target_link_libraries(pvanalyze_tests PRIVATE pvanalyze_support)
target_compile_options(pvanalyze_tests PRIVATE -O0) # Optimising them takes far longer than running them.
target_compile_definitions(pvanalyze_tests PRIVATE PVANALYZE_VERSION="${PROJECT_VERSION}")

if(Catch2_FOUND AND Catch2_VERSION VERSION_LESS 3)
  target_sources(pvanalyze_tests PRIVATE catch2_main.cpp)
  set_source_files_properties(catch2_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(pvanalyze_tests PRIVATE PVANALYZE_CATCH2_V2)
  target_link_libraries(pvanalyze_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(pvanalyze_tests PRIVATE Catch2::Catch2WithMain)
endif()

list(APPEND CMAKE_MODULE_PATH ${Catch2_SOURCE_DIR}/extras)
include(Catch)
catch_discover_tests(pvanalyze_tests PROPERTIES TIMEOUT 300 ENVIRONMENT TZ=UTC0) # The golden files hold dates.

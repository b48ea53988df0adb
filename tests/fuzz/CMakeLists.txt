# A small target for each parser. With libFuzzer it fuzzes, and without it replays its seeds as a test.
if(NOT PVANALYZE_FUZZ)
  add_library(pvanalyze_replay OBJECT replay.cpp)
  target_link_libraries(pvanalyze_replay PUBLIC pvanalyze_support)
  add_compile_options(-O0)
endif()

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source IN LISTS sources)
  get_filename_component(target ${source} NAME_WE)
  string(REGEX REPLACE "_fuzz$" "" parser ${target})
  add_executable(${target} ${source})
  if(PVANALYZE_FUZZ)
    target_link_libraries(${target} PRIVATE pvanalyze_readers -fsanitize=fuzzer)
  else()
    target_link_libraries(${target} PRIVATE pvanalyze_replay)
    add_test(NAME "the ${parser} fuzz target passes its seeds" COMMAND ${target} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${parser})
  endif()
endforeach()

if(PVANALYZE_FUZZ)
  target_sources(nettrace_fuzz PRIVATE ../support/streams.cpp) # The rest of the support needs the whole program.
  target_include_directories(nettrace_fuzz PRIVATE ..)

  add_executable(commands_fuzz fuzz_target.cpp)
  target_link_libraries(commands_fuzz PRIVATE pvanalyze_support -fsanitize=fuzzer)
endif()

# Warnings and sanitizers, for the project's own targets alone.
option(PVANALYZE_WERROR "Make warnings errors" OFF)
option(PVANALYZE_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(PVANALYZE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
option(PVANALYZE_SANITIZE_READERS "Put ASan and UBSan into the readers and the recorder alone" OFF)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor -Wold-style-cast
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC 12 sees an overlap in every `"text" + std::string`.
endif()
if(PVANALYZE_WERROR)
  add_compile_options(-Werror)
endif()

if(MINGW)
  add_compile_options(-Wa,-mbig-obj) # A large unit has more sections than an ordinary object file can hold.
endif()

# A fused multiply-add rounds differently, and results must be the same on every processor.
add_compile_options(-ffp-contract=off)

# Lets x64 fetch memory for writing (base/prefetch.h). The few processors that predate it ignore the instruction.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag("-Werror -mprfchw" PVANALYZE_HAS_PREFETCHW)
if(PVANALYZE_HAS_PREFETCHW)
  add_compile_options(-mprfchw)
endif()

set(sanitizer_options -fno-sanitize-recover=all -fno-omit-frame-pointer)

# Instruments one static library, so that a finished build gets its sanitizers in a fraction of the time.
function(pvanalyze_sanitize_library target)
  target_compile_options(${target} PRIVATE -fsanitize=address,undefined ${sanitizer_options} -Og -g1)
  target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  # The linker keeps the first copy of an inline function that it sees, which must be the instrumented one.
  target_link_options(${target} INTERFACE -fsanitize=address,undefined
                      "LINKER:--whole-archive,$<TARGET_FILE:${target}>,--no-whole-archive")
endfunction()

if(PVANALYZE_SANITIZE)
  add_compile_options(-fsanitize=${PVANALYZE_SANITIZE} ${sanitizer_options})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PVANALYZE_SANITIZE})
endif()
if(PVANALYZE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link
                      -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/without_coverage.txt)
endif()

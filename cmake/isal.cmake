# ISA-L, which unpacks gzip. Debian has it only as a shared library, so its decompressor is built from the source that
# quickstart.sh has left, if that is the version whose files are named below. Else it is found or fetched like the others.
set(isal_version 2.30.0)
set(isal_SOURCE_DIR ${PROJECT_SOURCE_DIR}/build-sources/libisal)
if(EXISTS ${isal_SOURCE_DIR}/make.inc)
  file(STRINGS ${isal_SOURCE_DIR}/make.inc has_isal_source REGEX "^version .= ${isal_version}$")
endif()

if(NOT has_isal_source)
  if(PVANALYZE_STATIC OR MINGW)
    set(isal_form ARCHIVE_ONLY)
  endif()
  pvanalyze_find_archive(pvanalyze_isal ISAL isa-l/igzip_lib.h isal ${isal_form})
  if(TARGET pvanalyze_isal)
    return()
  endif()

  message(STATUS "ISA-L is not installed in a form that this build can link; fetching v${isal_version}")
  pvanalyze_fetch(isal intel/isa-l v${isal_version}) # It has no rules for CMake.
  set(isal_SOURCE_DIR ${fetched_source})
endif()

set(igzip ${isal_SOURCE_DIR}/igzip)
add_library(pvanalyze_isal STATIC ${igzip}/igzip_inflate.c ${igzip}/hufftables_c.c ${CMAKE_CURRENT_LIST_DIR}/isal_parts.c)
set_target_properties(pvanalyze_isal PROPERTIES UNITY_BUILD OFF)
file(COPY ${isal_SOURCE_DIR}/include/ DESTINATION ${PROJECT_BINARY_DIR}/isal-headers/isa-l) # as they are installed
target_include_directories(pvanalyze_isal SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/isal-headers)
target_include_directories(pvanalyze_isal PRIVATE ${isal_SOURCE_DIR}/include ${igzip})
target_link_libraries(pvanalyze_isal PRIVATE pvanalyze_zip)

find_program(CMAKE_ASM_NASM_COMPILER nasm)
if(CMAKE_ASM_NASM_COMPILER AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND NOT APPLE)
  enable_language(ASM_NASM)
  file(GLOB assembly ${igzip}/igzip_decode_block_stateless_0?.asm ${igzip}/igzip_inflate_multibinary.asm
       ${igzip}/rfc1951_lookup.asm ${isal_SOURCE_DIR}/crc/crc[13_]*.asm)
  target_sources(pvanalyze_isal PRIVATE ${assembly} ${isal_SOURCE_DIR}/crc/crc_base.c)
  target_compile_definitions(pvanalyze_isal PRIVATE AS_FEATURE_LEVEL=4) # up to AVX2, which any nasm knows
else()
  message(STATUS "ISA-L is built without its assembly code, which takes x64 and nasm; gzip will be slower")
  target_compile_definitions(pvanalyze_isal PRIVATE PVANALYZE_PORTABLE_ISAL)
endif()

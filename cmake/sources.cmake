# How files get into a target.

# Adds the C++ files in and under each folder. A posix or windows subfolder is added only if it is named itself. In a
# unity build the folders of one call are compiled as one unit, so names in the unnamed namespace must differ among them.
function(pvanalyze_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  string(MAKE_C_IDENTIFIER ${ARGV1} group)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/${folder}/(posix|windows)/[^/]*$")
    foreach(source IN LISTS sources)
      if(PVANALYZE_FUZZ) # A unit for each folder, so that the fix for a finding is quickly built.
        get_filename_component(parent ${source} DIRECTORY)
        file(RELATIVE_PATH parent ${PROJECT_SOURCE_DIR} ${parent})
        string(MAKE_C_IDENTIFIER ${parent} group)
      endif()
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()

# Lets the target include each text file that a pattern matches as a string literal: #include "embedded/NAME.inc".
function(pvanalyze_embed target)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${ARGN})
  foreach(path IN LISTS paths)
    get_filename_component(name ${path} NAME)
    file(READ ${path} text)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY NEWLINE_STYLE UNIX)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

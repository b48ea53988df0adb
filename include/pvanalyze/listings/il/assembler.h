// Makes a program from IL, so that pvanalyze can have managed code without a compiler. The text is a small
// part of what ILAsm takes; jit/compile_methods.il shows all of it. Every type is looked for in mscorlib, a
// method must be defined before it is called, and the last one is the entry point.
#pragma once

#include <string>
#include <string_view>

namespace pvanalyze::il {

// The bytes of an assembly. The text is the program's own, so a fault in it throws std::logic_error.
std::string assemble(std::string_view name, std::string_view text);

}  // namespace pvanalyze::il

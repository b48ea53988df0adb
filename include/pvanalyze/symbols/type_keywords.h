// The types for which C# has a keyword.
#pragma once

#include <array>
#include <string_view>

namespace pvanalyze {

struct BuiltInType {
  std::string_view keyword;
  std::string_view in_system;  // its name in the namespace System
  std::string_view in_clr_signature;
  std::string_view in_mono_signature;
};

inline constexpr auto built_in_types = std::to_array<BuiltInType>({
    {"bool", "Boolean", "bool", "bool"},
    {"char", "Char", "wchar", "char"},
    {"sbyte", "SByte", "int8", "sbyte"},
    {"byte", "Byte", "unsigned int8", "byte"},
    {"short", "Int16", "int16", "int16"},
    {"ushort", "UInt16", "unsigned int16", "uint16"},
    {"int", "Int32", "int32", "int"},
    {"uint", "UInt32", "unsigned int32", "uint"},
    {"long", "Int64", "int64", "long"},
    {"ulong", "UInt64", "unsigned int64", "ulong"},
    {"nint", "IntPtr", "int", "intptr"},
    {"nuint", "UIntPtr", "unsigned int", "uintptr"},
    {"float", "Single", "float32", "single"},
    {"double", "Double", "float64", "double"},
    {"decimal", "Decimal", "decimal", "decimal"},
    {"string", "String", "string", "string"},
    {"object", "Object", "object", "object"},
});

}  // namespace pvanalyze

// What the Windows implementation shares: its header, UTF-16, and the last error.
#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <string>
#include <string_view>

#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {

inline std::wstring to_wide(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  const int size = static_cast<int>(utf8.size());
  wide.resize(static_cast<size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size)));
  return wide;
}

inline std::string from_wide(std::wstring_view wide) {
  return from_utf16({reinterpret_cast<const uint8_t*>(wide.data()), wide.size() * sizeof(wchar_t)});
}

inline std::string last_error() {
  const DWORD code = GetLastError();
  std::wstring text(512, L'\0');
  text.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                             text.data(), static_cast<DWORD>(text.size()), nullptr));
  return text.empty() ? "Windows error " + std::to_string(code) : std::string(trim(from_wide(text)));
}

}  // namespace pvanalyze

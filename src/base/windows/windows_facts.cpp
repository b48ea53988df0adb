#include "pvanalyze/base/windows_facts.h"

#include <array>
#include <cwchar>

#include "owned_handle.h"
#include "wide.h"

namespace pvanalyze::system {
namespace {

// GetVersionEx tells a program without a manifest that this is Windows 8.
uint32_t windows_build() {
  std::array<wchar_t, 32> digits{};
  DWORD size = sizeof digits;
  RegGetValueW(HKEY_LOCAL_MACHINE, LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)", L"CurrentBuildNumber",
               RRF_RT_REG_SZ, nullptr, digits.data(), &size);
  return static_cast<uint32_t>(std::wcstoul(digits.data(), nullptr, 10));
}

bool is_elevated() {
  HANDLE token = nullptr;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
  const OwnedHandle owned(token);
  TOKEN_ELEVATION elevation{};
  DWORD size = 0;
  return GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size) &&
         elevation.TokenIsElevated != 0;
}

}  // namespace

std::optional<WindowsFacts> windows_facts() {
  std::wstring folder(MAX_PATH, L'\0');
  folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
  return WindowsFacts{from_wide(folder), windows_build(), is_elevated()};
}

}  // namespace pvanalyze::system

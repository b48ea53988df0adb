#include "pvanalyze/base/private_file.h"

#include <array>
#include <memory>

#include "owned_handle.h"
#include "pvanalyze/base/errors.h"
#include "wide.h"
// It needs the types of windows.h.
#include <sddl.h>

namespace pvanalyze {
namespace {

struct LocalFreer {
  void operator()(void* memory) const { LocalFree(memory); }
};

using LocalMemory = std::unique_ptr<void, LocalFreer>;

// It names the user and not the file's owner, which in an elevated terminal is the administrators' group.
LocalMemory access_for_user_alone() {
  HANDLE token = nullptr;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) throw OutputError(last_error());
  const OwnedHandle owned_token(token);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
  DWORD size = 0;
  wchar_t* user_id = nullptr;
  if (!GetTokenInformation(token, TokenUser, user.data(), static_cast<DWORD>(user.size()), &size) ||
      !ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &user_id)) {
    throw OutputError(last_error());
  }
  const LocalMemory owned_id(user_id);
  const std::wstring rule = L"D:P(A;;FA;;;" + std::wstring(user_id) + L")";  // full access, nothing inherited
  PSECURITY_DESCRIPTOR access = nullptr;
  if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(rule.c_str(), SDDL_REVISION_1, &access, nullptr))
    throw OutputError(last_error());
  return LocalMemory(access);
}

}  // namespace

bool create_private_file(const std::string& path) {
  const LocalMemory access = access_for_user_alone();
  SECURITY_ATTRIBUTES attributes{sizeof attributes, access.get(), FALSE};
  HANDLE file = CreateFileW(to_wide(path).c_str(), GENERIC_WRITE, 0, &attributes, CREATE_NEW, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_EXISTS) return false;
  if (file == INVALID_HANDLE_VALUE) throw OutputError(last_error());
  CloseHandle(file);
  return true;
}

void make_private(const std::string& path) {
  SetFileSecurityW(to_wide(path).c_str(), DACL_SECURITY_INFORMATION, access_for_user_alone().get());
}

}  // namespace pvanalyze

#include "pvanalyze/base/private_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "proc_file.h"
#include "pvanalyze/base/errors.h"

namespace pvanalyze {
namespace {

constexpr mode_t owner_alone = S_IRUSR | S_IWUSR;

std::optional<int64_t> number_in_variable(const char* name) {
  const char* const value = std::getenv(name);
  std::string_view digits = value == nullptr ? "" : value;
  return take_proc_number(digits);
}

// False where the file system has no owners.
bool give_to_caller_of_sudo(int descriptor) {
  const std::optional<int64_t> user = number_in_variable("SUDO_UID");
  if (geteuid() != 0 || !user) return true;
  const auto group = static_cast<gid_t>(number_in_variable("SUDO_GID").value_or(-1));
  return fchown(descriptor, static_cast<uid_t>(*user), group) == 0;
}

}  // namespace

bool create_private_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, owner_alone);
  if (descriptor < 0 && errno == EEXIST) return false;
  if (descriptor < 0) throw OutputError(std::generic_category().message(errno));
  give_to_caller_of_sudo(descriptor);
  close(descriptor);
  return true;
}

void make_private(const std::string& path) {
  chmod(path.c_str(), owner_alone);
}

}  // namespace pvanalyze

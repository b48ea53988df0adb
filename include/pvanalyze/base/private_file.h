// Files that only their owner can read. Under sudo that is the user who called it. src/base/posix and
// src/base/windows implement it. Failures throw an OutputError with the system's reason.
#pragma once

#include <string>

namespace pvanalyze {

// Makes it empty. False if something has that name already.
bool create_private_file(const std::string& path);

// For a file that exists. Where its file system has no permissions, it stays as it is.
void make_private(const std::string& path);

}  // namespace pvanalyze

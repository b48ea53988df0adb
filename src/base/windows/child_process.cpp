#include "pvanalyze/base/child_process.h"

#include "owned_handle.h"
#include "pvanalyze/base/errors.h"
#include "wide.h"

namespace pvanalyze {
namespace {

// The C library takes a command line apart at spaces and quotes. A backslash is special only before a quote.
std::string quoted_for_windows(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"") == std::string::npos) return word;
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

// While one exists, this process has these variables, and so a child inherits them.
class LentVariables {
 public:
  explicit LentVariables(const std::map<std::string, std::string>& variables) {
    for (const auto& [name, value] : variables) {
      constexpr DWORD longest_value = 32'767;
      std::wstring& earlier = earlier_[to_wide(name)] = std::wstring(longest_value, L'\0');
      earlier.resize(GetEnvironmentVariableW(to_wide(name).c_str(), earlier.data(), longest_value));
      SetEnvironmentVariableW(to_wide(name).c_str(), to_wide(value).c_str());
    }
  }
  LentVariables(const LentVariables&) = delete;
  LentVariables& operator=(const LentVariables&) = delete;

  ~LentVariables() {
    for (const auto& [name, value] : earlier_)
      SetEnvironmentVariableW(name.c_str(), value.empty() ? nullptr : value.c_str());
  }

 private:
  std::map<std::wstring, std::wstring> earlier_;
};

OwnedHandle inheritable_file(const std::string& path) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE file = CreateFileW(to_wide(path).c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                            &inherited, CREATE_ALWAYS, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) throw InputError(last_error());
  return OwnedHandle(file);
}

std::wstring command_line_of(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quoted_for_windows(word);
  return to_wide(line);
}

std::wstring job_name_for(int64_t parent) {
  return L"pvanalyze-program-" + std::to_wstring(parent);
}

bool has_processes(HANDLE job) {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
  QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, nullptr);
  return counts.ActiveProcesses > 0;
}

// It inherits nothing, so whoever reads our output does not have to wait for it.
void start_aftercare(HANDLE job, std::vector<std::string> words) {
  std::wstring own_path(32'767, L'\0');
  own_path.resize(GetModuleFileNameW(nullptr, own_path.data(), static_cast<DWORD>(own_path.size())));
  words.insert(words.begin(), from_wide(own_path));
  words.push_back(std::to_string(GetCurrentProcessId()));
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(own_path.c_str(), command_line_of(words).data(), nullptr, nullptr, FALSE,
                      DETACHED_PROCESS, nullptr, nullptr, &startup, &started)) {
    return;
  }
  // A job keeps its name only while someone has a handle of it.
  HANDLE lent = nullptr;
  DuplicateHandle(GetCurrentProcess(), job, started.hProcess, &lent, 0, FALSE, DUPLICATE_SAME_ACCESS);
  CloseHandle(started.hThread);
  CloseHandle(started.hProcess);
}

}  // namespace

void do_aftercare_for(int64_t parent, const std::function<void()>& serve) {
  const OwnedHandle job(OpenJobObjectW(JOB_OBJECT_QUERY, FALSE, job_name_for(parent).c_str()));
  if (const OwnedHandle process{OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(parent))})
    WaitForSingleObject(process.get(), INFINITE);
  while (job && has_processes(job.get())) serve();
}

ChildProcess::ChildProcess(const ProgramStart& start) {
  const LentVariables variables(start.variables);
  const OwnedHandle file =
      start.streams == ProgramStart::Streams::file ? inheritable_file(start.output_path) : nullptr;
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  if (start.streams != ProgramStart::Streams::ours) {
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = startup.hStdError = file ? file.get() : GetStdHandle(STD_ERROR_HANDLE);
  }
  // With a hidden console of its own, a program that has no use for ours outlives its closing.
  const DWORD flags = CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED | (file ? CREATE_NO_WINDOW : 0);
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(nullptr, command_line_of(start.words).data(), nullptr, nullptr, TRUE, flags, nullptr,
                      nullptr, &startup, &started)) {
    throw InputError(last_error());
  }
  id_ = started.dwProcessId;
  process_ = started.hProcess;
  job_ = CreateJobObjectW(nullptr, start.aftercare ? job_name_for(GetCurrentProcessId()).c_str() : nullptr);
  AssignProcessToJobObject(job_, process_);
  if (start.aftercare) start_aftercare(job_, start.aftercare->arguments);
  ResumeThread(started.hThread);
  CloseHandle(started.hThread);
}

ChildProcess::~ChildProcess() {
  CloseHandle(process_);
  CloseHandle(job_);
}

std::optional<ProgramEnd> ChildProcess::end() {
  DWORD code = 0;
  if (!end_ && WaitForSingleObject(process_, 0) == WAIT_OBJECT_0 && GetExitCodeProcess(process_, &code))
    end_ = ProgramEnd{static_cast<int>(code)};
  return end_;
}

bool ChildProcess::has_survivors() {
  return !end() || has_processes(job_);
}

void ChildProcess::signal(int /*signal_number*/) const {
  GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, static_cast<DWORD>(id_));
}

void ChildProcess::kill() const {
  TerminateJobObject(job_, 1);
  TerminateProcess(process_, 1);
}

}  // namespace pvanalyze

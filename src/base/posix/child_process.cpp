#include "pvanalyze/base/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <utility>

#include "pvanalyze/base/errors.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS's headers lack it.

namespace pvanalyze {
namespace {

// Nothing is ever written to such a pipe. It becomes readable when all who hold its writing end have ended.
struct LifePipe {
  int watched = -1;
  int held = -1;
};

LifePipe make_life_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw InputError(std::generic_category().message(errno));
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  return {ends[0], ends[1]};
}

bool holders_have_ended(int watched, int patience_ms) {
  pollfd wanted{watched, POLLIN, 0};
  return poll(&wanted, 1, patience_ms) > 0;
}

[[noreturn]] void do_aftercare(LifePipe parent, LifePipe program, const Aftercare& aftercare) {
  setsid();
  // Whoever reads the parent's output must not have to wait for this process.
  for (const int descriptor : {parent.held, program.held, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    close(descriptor);
  while (!holders_have_ended(parent.watched, -1)) {
  }
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) (void)std::signal(signal_number, SIG_DFL);
  try {
    while (!holders_have_ended(program.watched, 0)) aftercare.serve();
    aftercare.finish();
  } catch (...) {
    _exit(1);  // The stack above belongs to the parent's work.
  }
  _exit(0);
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!variables.contains(std::string(text.substr(0, text.find('='))))) environment.emplace_back(text);
  }
  for (const auto& [name, value] : variables)
    environment.push_back(std::string(name).append("=").append(value));
  return environment;
}

// In a session of its own the program gets no signal from the terminal, and can still read from it, which a
// background process group could not.
int spawn_in_own_session(pid_t& id, const ProgramStart& start) {
  sigset_t ignored_by_us;
  sigemptyset(&ignored_by_us);
  sigaddset(&ignored_by_us, SIGPIPE);
  sigaddset(&ignored_by_us, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  if (start.streams == ProgramStart::Streams::file) {
    posix_spawn_file_actions_addopen(&redirections, STDERR_FILENO, start.output_path.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  if (start.streams != ProgramStart::Streams::ours)
    posix_spawn_file_actions_adddup2(&redirections, STDERR_FILENO, STDOUT_FILENO);

  std::vector<std::string> words = start.words;
  std::vector<std::string> environment = environment_with(start.variables);
  const int error = posix_spawnp(&id, words.front().c_str(), &redirections, &attributes,
                                 c_strings(words).data(), c_strings(environment).data());
  posix_spawn_file_actions_destroy(&redirections);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace

void do_aftercare_for(int64_t /*parent*/, const std::function<void()>& /*serve*/) {}

ChildProcess::ChildProcess(const ProgramStart& start) {
  const LifePipe ours = make_life_pipe();
  const LifePipe theirs = make_life_pipe();
  fcntl(ours.held, F_SETFD, FD_CLOEXEC);
  own_pipe_ = ours.held;
  descendants_pipe_ = theirs.watched;

  int error = 0;
  if (start.aftercare) {
    aftercare_process_ = fork();
    if (aftercare_process_ == 0) do_aftercare(ours, theirs, *start.aftercare);
    if (aftercare_process_ < 0) error = errno;
  }
  pid_t id = 0;
  if (error == 0) error = spawn_in_own_session(id, start);
  close(ours.watched);
  close(theirs.held);
  id_ = id;
  if (error == 0) return;
  hand_over_to_aftercare();
  throw InputError(std::generic_category().message(error));
}

ChildProcess::~ChildProcess() {
  hand_over_to_aftercare();
}

void ChildProcess::hand_over_to_aftercare() {
  close(std::exchange(own_pipe_, -1));
  if (aftercare_process_ > 0 && holders_have_ended(descendants_pipe_, 0))
    waitpid(aftercare_process_, nullptr, 0);
  close(descendants_pipe_);
}

std::optional<ProgramEnd> ChildProcess::end() {
  int status = 0;
  if (end_) return end_;
  const pid_t ended = waitpid(static_cast<pid_t>(id_), &status, WNOHANG);
  // It fails if our parent had SIGCHLD ignored. The program has then ended, and its code is lost.
  if (ended != 0)
    end_ = WIFSIGNALED(status) ? ProgramEnd{128 + WTERMSIG(status), true} : ProgramEnd{WEXITSTATUS(status)};
  return end_;
}

bool ChildProcess::has_survivors() {
  return !end() || !holders_have_ended(descendants_pipe_, 0);
}

void ChildProcess::signal(int signal_number) const {
  ::kill(-static_cast<pid_t>(id_), signal_number);
}

void ChildProcess::kill() const {
  signal(SIGKILL);
}

}  // namespace pvanalyze

#include "pvanalyze/record/eventpipe/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <thread>

#include "endpoints.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/task.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::record {
namespace {

const std::string ports_variable = "DOTNET_DiagnosticPorts";
const std::string test_host_variable = "VSTEST_TESTHOST_SHUTDOWN_TIMEOUT";  // in ms
const std::string aftercare_argument = "--resume-runtimes";
constexpr Milliseconds launch_pause{20};

std::string own_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// As opposed to `dotnet run`, or a script, where the SDK is only the way to a program.
bool names_its_own_target(const std::vector<std::string>& words) {
  if (program_name_of(words.front()) != "dotnet") return false;
  return words.size() < 2 ||
         (!is_one_of(words[1], {"run", "watch", "test", "tool"}) && !words[1].ends_with(".cs"));
}

Listener listen_for_runtimes() {
  const std::string name =
      fmt::format("pvanalyze-{}-{:08x}", system::own_process_id(), std::random_device()());
  std::string reason;
  // An address must be short, and the runtime takes its variable apart at commas and semicolons.
  for (const std::string& folder :
       {Channel::default_folder(), std::string("/tmp/"), std::string("/dev/shm/")}) {
    try {
      if (folder.find_first_of(",;") == std::string::npos) return Listener(folder + name);
    } catch (const std::system_error& error) {
      if (reason.empty()) reason = fmt::format("{}: {}", folder, error.code().message());
    }
  }
  throw InputError(
      fmt::format("cannot make a socket for the program in {}; set TMPDIR to another folder", reason));
}

// On Windows the runtime adds the pipes' folder itself.
std::string port_name_of(const std::string& address) {
  return address.starts_with('\\') ? std::string(file_name_of(address)) : address;
}

}  // namespace

bool resume_runtimes_if_asked(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3 || arguments[0] != aftercare_argument) return false;
  constexpr Milliseconds patience{15'000};
  std::optional<Listener> listener;
  std::map<std::string, std::optional<Channel>> resumed;  // by cookie, with the connection that it then makes
  do_aftercare_for(std::strtoll(arguments[2].c_str(), nullptr, 10), [&] {
    try {
      if (!listener) listener.emplace(arguments[1]);
      std::optional<Channel> channel = listener->accept(5 * launch_pause);
      if (!channel) return;
      const std::string cookie =
          parse_greeting(receive(*channel, Greeting::size, Deadline(patience))).value_or(Greeting()).cookie;
      if (resumed.contains(cookie)) {
        resumed[cookie].emplace(std::move(*channel));
      } else if (ask(*channel, resume_request(), patience).is_success) {
        resumed.try_emplace(cookie);
      }
    } catch (const std::runtime_error&) {
      std::this_thread::sleep_for(5 *
                                  launch_pause);  // The address is not free yet, or the runtime has ended.
    }
  });
  return true;
}

Launch::Launch(ProgramStart start, std::string name, Milliseconds patience)
    : name_(std::move(name)),
      patience_(patience),
      passes_over_sdk_(!names_its_own_target(start.words)),
      earlier_ports_(own_variable(ports_variable)),
      listener_(listen_for_runtimes()) {
  start.aftercare = Aftercare{
      [this] { serve(); }, [this] { listener_.remove_address(); }, {aftercare_argument, listener_.address()}};
  start.variables[ports_variable] =
      port_name_of(listener_.address()) + (earlier_ports_.empty() ? "" : ";") + earlier_ports_;
  // `dotnet test` kills its test host 100 ms after the last test, in the middle of the rundown.
  if (own_variable(test_host_variable).empty()) start.variables[test_host_variable] = "60000";
  try {
    if (const std::optional<std::string> setting = diagnostics_switch(own_variable))
      throw InputError(fmt::format("its diagnostics would be switched off by {}; unset that", *setting));
    program_.emplace(start);
    is_choosing_ = true;
    server_ = start_task([this] {
      while (!is_closing_) serve();
    });
  } catch (const InputError& error) {
    if (program_) program_->kill();
    listener_.remove_address();
    throw InputError(fmt::format("cannot start '{}': {}", start.words.front(), error.what()));
  }
}

Launch::~Launch() {
  is_closing_ = true;
  server_.wait();
  if (!program_->has_survivors()) listener_.remove_address();
}

Target Launch::wait_for_target(const std::function<void()>& on_waiting) {
  Instant last_alive = now();
  std::optional<Instant> listens_since;
  for (;;) {
    {
      std::unique_lock lock(mutex_);
      if (changed_.wait_for(lock, launch_pause, [this] { return target_.has_value(); })) return *target_;
    }
    on_waiting();
    refuse_ended_program(last_alive);
    if (has_had_visitor_) continue;

    // .NET Core 3.1 never connects, but simply runs.
    if (!listens_since && !endpoints_of(program_->id()).empty()) listens_since = now();
    if (listens_since && now() - *listens_since > std::chrono::seconds(1)) {
      if (const std::optional<Target> target = attach_to_old_runtime()) return *target;
    }
  }
}

void Launch::refuse_ended_program(Instant& last_alive) {
  // A script may have ended and left the program starting in the background.
  const std::optional<ProgramEnd> end = program_->end();
  if (!end) last_alive = now();
  if (end && (!program_->has_survivors() || now() - last_alive > patience_)) {
    throw InputError(fmt::format("the program ended with code {} before {} started", end->code,
                                 name_.empty() ? "a .NET program" : fmt::format("one named '{}'", name_)));
  }
}

std::optional<Target> Launch::attach_to_old_runtime() const {
  for (const Endpoint& endpoint : endpoints_of(program_->id())) {
    const std::optional<FoundProcess> found = inquire(endpoint, patience_);
    if (found && found->trouble.empty() && !has_had_visitor_) return found->target;
  }
  return std::nullopt;
}

void Launch::serve() {
  if (std::optional<Channel> channel = listener_.accept(5 * launch_pause)) {
    try {
      greet(std::move(*channel));
    } catch (const InputError&) {
      return;  // A runtime that still lives connects again, and gets the same request.
    }
  }
  std::erase_if(visitors_, [](const auto& entry) {
    std::array<uint8_t, 1> byte{};
    return entry.second.idle_channel && !entry.second.idle_channel->read(byte, {});
  });
}

void Launch::greet(Channel channel) {
  using Step = Visitor::Step;
  const std::optional<Greeting> greeting =
      parse_greeting(receive(channel, Greeting::size, Deadline(patience_)));
  if (!greeting) return;
  has_had_visitor_ = true;
  Visitor& visitor = visitors_[greeting->cookie];
  if (visitor.step == Step::identify && is_choosing_) {
    visitor.step = Step::resume;
    if (choose(channel, *greeting)) visitor.step = Step::forget_port;
  } else if (visitor.step == Step::forget_port) {
    // The target's own children then run as if we were not there.
    visitor.step = Step::wait;
    ask(channel, set_variable_request(ports_variable, earlier_ports_), patience_);
  } else if (visitor.step != Step::wait) {
    ask(channel, resume_request(), patience_);
    visitor.step = Step::wait;
  } else if (greeting->cookie == target_cookie_) {
    const std::lock_guard lock(mutex_);
    target_channel_.emplace(std::move(channel));
    changed_.notify_all();
  } else {
    visitor.idle_channel.emplace(std::move(channel));  // If it were closed, the runtime would connect again.
  }
}

bool Launch::choose(const Channel& channel, const Greeting& greeting) {
  Target candidate{channel.peer_process().value_or(greeting.process)};
  candidate.is_local = true;
  candidate.is_suspended = true;
  candidate.connect = [this](Milliseconds patience) { return connect_to_target(patience); };
  candidate.set_names(ask_for_info(channel, patience_));
  if (!is_wanted(candidate)) return false;
  is_choosing_ = false;
  target_cookie_ = greeting.cookie;
  const std::lock_guard lock(mutex_);
  target_ = candidate;
  changed_.notify_all();
  return true;
}

bool Launch::is_wanted(const Target& candidate) const {
  const bool is_sdk = is_one_of(candidate.name, {"dotnet", "MSBuild", "VBCSCompiler", "csc", "vbc", "fsc",
                                                 "dotnet-watch", "vstest.console", "datacollector"});
  if (name_.empty()) return !is_sdk || !passes_over_sdk_;
  // The SDK's command lines name the project too.
  return is_sdk ? equals_ignoring_case(candidate.name, name_) : candidate.matches(name_);
}

Channel Launch::connect_to_target(Milliseconds patience) {
  std::unique_lock lock(mutex_);
  const Deadline deadline(patience);
  while (!changed_.wait_for(lock, launch_pause, [this] { return target_channel_.has_value(); })) {
    if (!program_->has_survivors()) throw InputError("it has ended");
    deadline.check();
  }
  Channel channel = std::move(*target_channel_);
  target_channel_.reset();
  return channel;
}

}  // namespace pvanalyze::record

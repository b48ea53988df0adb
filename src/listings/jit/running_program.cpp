#include "pvanalyze/listings/jit/running_program.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/base/line_pipe.h"
#include "pvanalyze/listings/jit/jit_names.h"

namespace pvanalyze::jit {
namespace {

// It is killed if we fail first, as it would otherwise run on unseen.
class FollowedProgram {
 public:
  explicit FollowedProgram(const ProgramStart& start) try : child_(start) {
  } catch (const InputError& cause) {
    throw InputError(
        fmt::format("cannot start '{}': {}; asm needs a program that runs on an installed .NET 8 or later",
                    start.words.front(), cause.what()));
  }
  FollowedProgram(const FollowedProgram&) = delete;
  FollowedProgram& operator=(const FollowedProgram&) = delete;

  ~FollowedProgram() {
    if (!child_.end()) child_.kill();
  }

  // Nothing while it runs.
  std::optional<ProgramEnd> tend() {
    if (Interrupts::count() > 1) {
      child_.kill();
    } else if (Interrupts::count() == 1 && !std::exchange(was_signalled_, true)) {
      child_.signal(Interrupts::last_signal());
    }
    return child_.end();
  }

 private:
  Interrupts interrupts_;
  ChildProcess child_;
  bool was_signalled_ = false;
};

// The JIT's filter is coarser than the patterns.
bool fits_any(const MethodPatterns& patterns, const Listing& listing) {
  const Function method{.name = read_method_name(listing.name)};
  return std::any_of(patterns.begin(), patterns.end(), [&method](const MethodPattern& pattern) {
    return pattern.fit(method) != MethodPattern::Fit::none;
  });
}

}  // namespace

ProgramEnd follow_program(const std::vector<std::string>& words, const MethodPatterns& patterns,
                          const std::function<void(Listing)>& on_listing) {
  constexpr std::chrono::milliseconds patience(50);
  const LinePipe pipe;
  FollowedProgram program(
      {words,
       {{"DOTNET_JitDisasm", filter_for(patterns)}, {"DOTNET_JitStdOutFile", pipe.path()}},
       ProgramStart::Streams::our_error});
  const auto pass_on = [&](Listings listings) {
    for (Listing& listing : listings) {
      if (fits_any(patterns, listing)) on_listing(std::move(listing));
    }
  };
  OutputReader reader;
  while (true) {
    const std::optional<ProgramEnd> end = program.tend();
    const std::string piece = pipe.read(patience);
    pass_on(reader.read(piece));
    if (!end || !piece.empty()) continue;
    pass_on(reader.finish());
    return *end;
  }
}

}  // namespace pvanalyze::jit

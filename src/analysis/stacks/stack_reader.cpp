#include "pvanalyze/analysis/stacks/stack_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/schema/collector/wait_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "pvanalyze/symbols/frame_roles.h"
#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {
namespace {

bool is_of_base_library(std::string_view assembly) {
  return assembly.starts_with("System.") || assembly.starts_with("mscorlib") || assembly == "System";
}

bool is_unwound(StackCause cause) {
  return cause == StackCause::stored_sample || cause == StackCause::stored_wait;
}

}  // namespace

StackCause stack_cause_of(const EventType& type) {
  if (type.provider == clr::name_of(clr::Provider::runtime)) return StackCause::runtime_event;
  if (clr::is_machine_cpu_sample(type) || kernel::Sample::matches(type)) return StackCause::kernel_sample;
  if (collector::KernelSample::matches(type)) return StackCause::stored_sample;
  if (collector::ThreadWaited::matches(type)) return StackCause::stored_wait;
  return clr::ThreadSample::matches(type) ? StackCause::runtime_sample : StackCause::program_event;
}

StackCause StackReader::telling_cause_of(const EventType& type) const {
  const StackCause cause = stack_cause_of(type);
  if (is_unwound(cause)) return cause;
  const bool tells =
      cause == StackCause::runtime_event ? has_event_writers() : code_.source_lines()->may_have_any();
  return tells ? cause : StackCause::program_event;
}

const std::vector<Location>& StackReader::read(const RecordedStack& stack) {
  if (is_unwound(stack.cause)) {
    read_unwound(stack);
    return locations_;
  }
  code_.resolve(stack.process, stack.addresses, stack.time_ms, locations_);
  const bool has_lost_root = is_cut();
  if (stack.cause == StackCause::kernel_sample && !locations_.empty())
    locations_.front().kind = AddressKind::interrupted;
  if (stack.cause == StackCause::runtime_sample) mark_stopping_place();
  if (has_event_writers()) {
    if (stack.cause == StackCause::runtime_event) fold_event_writer();
    fold_replaced_frames();
  }
  if (has_lost_root) locations_.push_back({0, FunctionId::truncated});
  return locations_;
}

void StackReader::read_unwound(RecordedStack stack) {
  const bool has_lost_root =
      !stack.addresses.empty() && stack.addresses.back() == collector::lost_root_address;
  if (has_lost_root) stack.addresses = stack.addresses.first(stack.addresses.size() - 1);
  code_.resolve(stack.process, stack.addresses, stack.time_ms, locations_);
  if (!locations_.empty()) locations_.front().kind = AddressKind::interrupted;
  fold_native_frames(locations_, stack.process, code_);
  if (stack.cause == StackCause::stored_wait) {
    fold_native_wait();
  } else {
    code_.add_inlined(locations_, stack.time_ms);
    add_marks(locations_, stack.marks, stack.process, code_);
  }
  if (has_lost_root && !locations_.empty()) locations_.push_back({0, FunctionId::truncated});
}

bool StackReader::is_cut() const {
  const SourceTraits& traits = events_.traits();
  if (traits.stack_limit == 0 || locations_.size() < traits.stack_limit) return false;
  const auto counts = [&](const Location& location) {
    const bool is_in_upper_half = location.address >> 63 != 0;
    return traits.limit_counts_kernel_frames ||
           !(is_in_upper_half || code_.module(code_.function(location.function).module).is_kernel);
  };
  return static_cast<size_t>(std::count_if(locations_.begin(), locations_.end(), counts)) ==
         traits.stack_limit;
}

// A thread that stops at a poll has the runtime's frames above its own.
void StackReader::mark_stopping_place() {
  for (Location& location : locations_) {
    location.kind = AddressKind::stopping_place;
    const FrameRoles roles = roles_of(code_.function(location.function).name);
    if (!roles.is_poll && !roles.is_anonymous) return;
  }
}

// Every wait ends in the same few functions of the C library, and it is the method that tells them apart. The
// runtime's own threads are left with no frame.
void StackReader::fold_native_wait() {
  const auto method = std::find_if(locations_.begin(), locations_.end(), [this](const Location& location) {
    return code_.function(location.function).name.kind() == FrameName::Kind::method;
  });
  locations_.erase(locations_.begin(), method);
}

// What remains is managed code, as in the stacks that the runtime records itself. A stack with no frame of
// the program is left empty, so that its event is not blamed on the kernel.
void StackReader::fold_event_writer() {
  const auto cause = std::find_if(locations_.begin(), locations_.end(), [this](const Location& location) {
    return can_cause_events(location.function);
  });
  locations_.erase(locations_.begin(), cause);
  std::erase_if(locations_, [this](const Location& location) {
    const Function& function = code_.function(location.function);
    return function.name.kind() != FrameName::Kind::method && !code_.is_assembly(function.module);
  });
}

// Managed code, named or not, other than the runtime's own. Unnamed code of the base library is taken for
// that.
bool StackReader::can_cause_events(FunctionId function) {
  if (causes_events_.size() <= index_of(function)) causes_events_.resize(index_of(function) + 1);
  std::optional<bool>& known = causes_events_[index_of(function)];
  if (known) return *known;
  const FrameName& name = code_.function(function).name;
  if (name.kind() == FrameName::Kind::method) {
    const FrameRoles roles = roles_of(name);
    known = !roles.is_anonymous && !roles.dispatches_exceptions && !roles.takes_locks;
  } else {
    known = code_.is_assembly(code_.function(function).module) && !is_of_base_library(name.module());
  }
  return *known;
}

// Code that took over a running method is followed by that method's first frame, and then by its caller's
// caller.
void StackReader::fold_replaced_frames() {
  const auto is_replaced = [this](const Location& inner, const Location& outer) {
    return inner.is_osr && !outer.is_osr && code_.name(inner.function) == code_.name(outer.function);
  };
  for (auto inner = locations_.begin();
       (inner = std::adjacent_find(inner, locations_.end(), is_replaced)) != locations_.end();) {
    if (!std::exchange(has_noted_replacement_, true)) {
      events_.remarks().note(
          fmt::format("the kernel's stack walk skips the direct caller of a method that was replaced while "
                      "it ran, such as {}; run the program with DOTNET_TC_QuickJitForLoops=0 to see it",
                      code_.function(inner->function).name.display()));
    }
    inner = locations_.erase(inner + 1);
  }
}

}  // namespace pvanalyze

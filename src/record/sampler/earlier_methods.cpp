#include "pvanalyze/record/sampler/earlier_methods.h"

#include <fmt/format.h>

#include <thread>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/record/runtime_recorder.h"

namespace pvanalyze::record {
namespace {

void learn_from_rundown(Target target, Milliseconds patience, CodeSpace& code) {
  BlockEvents rundown;
  code.follow(rundown.events());
  RuntimeRecorder recorder(target, {.session = SideSession::for_rundown({}), .patience = patience}, rundown);
  recorder.stop();
  while (!recorder.ending()) recorder.advance();
}

}  // namespace

EarlierMethods::EarlierMethods(const Target& target, Milliseconds patience, CodeSpace& code) {
  code.follow(compiled_meanwhile_.events());
  try {
    listener_.emplace(target, SideSession::for_compiled_methods(), patience);
    listener_->stay_open();
    while (listener_->advance()) std::this_thread::sleep_for(Milliseconds(1));
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot record {}: {}", target.label(), error.what()));
  }
  learn_from_rundown(target, patience, code);
}

Milliseconds EarlierMethods::poll(Instant /*now*/, AddedEvents& /*events*/) {
  if (!listener_) return std::chrono::hours(1);
  try {
    if (has_recording_begun_) listener_->stop();
    const bool goes_on = listener_->advance();
    splitter_.take(as_bytes(std::string_view(listener_->take_trace())), compiled_meanwhile_);
    if (!goes_on) listener_.reset();
  } catch (const InputError&) {
    listener_.reset();  // The recording notices by itself that the process is gone or stuck.
  }
  return Milliseconds(20);
}

void EarlierMethods::catch_up(Instant /*time*/, AddedEvents& events) {
  has_recording_begun_ = true;
  poll(now(), events);
}

}  // namespace pvanalyze::record

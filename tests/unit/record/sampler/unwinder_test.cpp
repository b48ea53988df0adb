#include "pvanalyze/record/sampler/unwinder.h"

#include "pvanalyze/schema/collector/sampler_events.h"
#include "saved_process.h"

namespace pvanalyze::test {
namespace {

record::ThreadState state_in(const Buffer& record) {
  return std::get<record::PerfSample>(record::parse_perf_record(record)).state;
}

// The program is in Leaf or Middle nearly always, and else in Loop.
struct SavedLoop {
  SavedLoop() {
    for (const auto& [body, name] : saved.methods) code.add(body);
  }

  std::string methods_of(const record::ThreadState& state) {
    return saved.methods_at(unwinder.unwind(state).addresses);
  }

  record::ThreadState state_in_leaf() const {
    const auto found = std::find_if(saved.records.begin(), saved.records.end(), [this](const Buffer& record) {
      return saved.methods_at(std::array{state_in(record).ip}) == "Leaf ";
    });
    REQUIRE(found != saved.records.end());
    return state_in(*found);
  }

  SavedProcess saved{"sampled"};
  record::CodeSpace code{std::move(saved.code)};
  record::Unwinder unwinder{code};
};

}  // namespace

TEST_CASE("saved samples keep the callers of methods without a frame, and of a replaced one", "[sampler]") {
  SavedLoop loop;
  const std::string whole = "Leaf Middle Loop Frames Run Main ";
  for (const Buffer& record : loop.saved.records) {
    const std::string found = loop.methods_of(state_in(record));
    CAPTURE(found);
    CHECK((whole.ends_with(found) && found.find("Loop") != std::string::npos));
  }
  CHECK(loop.methods_of(loop.state_in_leaf()) == whole);

  // What the kernel finds by frame pointers alone.
  std::vector<uint64_t> chain;
  for (ByteReader words(loop.state_in_leaf().frame_chain); !words.empty();) chain.push_back(words.u64());
  CHECK(loop.saved.methods_at(chain).starts_with("Leaf Loop Loop "));
}

TEST_CASE("where the copy of the stack ends, the kernel's chain goes on", "[sampler]") {
  SavedLoop loop;
  record::ThreadState state = loop.state_in_leaf();
  state.stack = state.stack.first(24);
  const std::string found = loop.methods_of(state);
  CHECK(found.starts_with("Leaf Middle Loop "));
  CHECK(found.ends_with(" Main "));
  CHECK(found.find("Loop Loop") == std::string::npos);

  state.frame_chain = {};
  CHECK(loop.unwinder.unwind(state).addresses.back() == collector::lost_root_address);
}

TEST_CASE("a sleeping thread is unwound without its frame pointer", "[sampler]") {
  SavedLoop loop;
  const record::ThreadState running = loop.state_in_leaf();
  record::ThreadState state{.ip = running.ip, .stack = running.stack};
  state.registers[sp_register] = running.registers[sp_register];
  CHECK(loop.methods_of(state) == loop.methods_of(running));
}

TEST_CASE("a stack through a method that is not yet known says so", "[sampler]") {
  SavedLoop loop;
  record::CodeSpace empty(std::move(SavedProcess("sampled").code));
  CHECK(record::Unwinder(empty).unwind(loop.state_in_leaf()).has_guesses);
}

TEST_CASE("a new mapping cuts those that it overlaps", "[sampler]") {
  record::CodeSpace code(std::make_unique<FakeProcessCode>());
  code.add(CodeMapping{0x1000, 0x9000, 0x100, 1, "/a"});
  code.add(CodeMapping{0x3000, 0x4000, 0, 2, "/b"});
  CHECK(code.mapped_at(0x2FFF)->mapping.path == "/a");
  CHECK(code.mapped_at(0x3000)->mapping.path == "/b");
  CHECK(code.mapped_at(0x4000)->file_offset_of(0x4000) == 0x3100);
  CHECK(code.mapped_at(0x9000) == nullptr);
}

}  // namespace pvanalyze::test

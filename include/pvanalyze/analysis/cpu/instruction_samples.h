// Puts the kernel's samples on the instructions of the stored machine code.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/cpu/stored_code.h"
#include "pvanalyze/listings/source_files.h"

namespace pvanalyze {

// One compilation of a method in which samples fell.
struct SampledBody {
  Function function;
  std::optional<std::string> tier;
  uint32_t code_bytes = 0;
  uint64_t samples = 0;
  std::map<uint32_t, uint64_t> samples_by_offset;
  const StoredBody* stored = nullptr;  // null if the trace lacks its code
};

struct SampledInstruction {
  uint32_t offset = 0;
  std::string text;
  std::optional<FrameName> target;  // of a call
  uint64_t samples = 0;
  std::optional<Statement> statement;
};

class InstructionSamples : Analyzer {
 public:
  explicit InstructionSamples(Dispatcher& events);

  CodeMap& code() { return code_; }

  // The rest is for after the pass.

  // In any code.
  uint64_t total_samples() const { return total_samples_; }

  // The hottest first.
  std::vector<SampledBody> bodies();

  // Its code must be stored.
  std::vector<SampledInstruction> instructions_of(const SampledBody& body, SourceFiles& sources);

 private:
  struct Place {
    ProcessId process;
    uint32_t epoch;  // of the code map
    uint64_t address;

    bool operator==(const Place&) const = default;
    size_t hash() const { return hash_of(process, epoch, address); }
  };

  struct Hits {
    uint64_t samples = 0;
    double first_time_ms = 0;
  };

  CodeMap code_;
  StoredCode stored_;
  HashMap<Place, Hits> hits_;
  uint64_t total_samples_ = 0;
};

}  // namespace pvanalyze

// Finds the listings in what the JIT prints for DOTNET_JitDisasm.
//
// Threads that compile at the same time mix their output, even inside lines, and nothing says whose a line
// is. So every listing that overlaps another counts as mixed, until as many have ended as have begun.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/listings/line_diff.h"

namespace pvanalyze::jit {

struct Listing {
  enum class State : uint8_t { whole, cut, mixed };

  std::string name;                 // "Shop.Cart:Add(int):this"
  std::optional<std::string> tier;  // "Tier1"; .NET 7 does not say
  std::optional<uint32_t> code_bytes;
  State state = State::whole;
  TextLines lines;  // between its first and its last

  // The JIT did not optimise it because the assembly is a Debug build.
  bool is_debuggable() const;
};

using Listings = std::vector<Listing>;

class OutputReader {
 public:
  // Takes the next piece of the output, and returns the listings that it completes.
  Listings read(std::string_view piece);

  // At the end of the output: those that are left.
  Listings finish();

 private:
  void read_line(std::string_view line);
  void begin_listing(std::string_view title);
  void end_listing(std::string_view size);
  void add_text(std::string_view text);

  std::string partial_line_;
  Listings overlapping_;  // all that began since none was open
  size_t open_count_ = 0;
  Listings complete_;
};

Listings read_output(std::string_view output);

// A line without its offset, and without the addresses that differ from run to run.
std::string without_addresses(std::string_view line);

}  // namespace pvanalyze::jit

// What the events of a type are called, how they are laid out, and whether they count as events at all.
// All of it follows TraceEvent, on which the original is built, except where that is plainly wrong.
#pragma once

#include <memory>
#include <string>

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze::clr {

struct Description {
  std::string name;
  std::string symbol;  // the manifest's name, or the one in the trace's metadata
  Layout layout;
  bool is_built_in = false;
};

Description describe(const EventType& type);

// Looks at single events, because a few types mean different things by their payload.
class Describer {
 public:
  explicit Describer(const EventType& type);

  // Bookkeeping that only serves to name stack frames is left out of every count and listing.
  bool is_always_hidden() const { return always_hidden_; }
  bool depends_on_payload() const { return shown_flags_ != 0 || dynamic_.has_value(); }

  // All that `look` can give: the usual description first.
  const std::vector<Description>& descriptions() const { return descriptions_; }

  struct Look {
    size_t description;  // an index into `descriptions`
    Bytes payload;       // what its layout describes
  };

  // Nothing for a hidden event.
  std::optional<Look> look(Bytes payload);

 private:
  struct Flags {
    uint32_t bits;
    void fields(auto& field) { field("MethodFlags", bits); }
  };

  struct Wrapper {
    Text name;
    Bytes data;
    void fields(auto& field) {
      field("Name", name);
      field("Data", data);
    }
  };

  std::vector<Description> descriptions_;
  bool always_hidden_ = false;
  bool unwraps_ = true;
  uint32_t shown_flags_ = 0;  // a method event is shown if it has one of these
  std::optional<PayloadReader<Flags>> flags_;
  std::optional<PayloadReader<Wrapper>> dynamic_;
};

}  // namespace pvanalyze::clr

// What libraries tell through DiagnosticSource and ActivitySource. One EventSource passes all of it on, as
// text, and the filter that it was given decides which events come and which arguments they have.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/schema/libraries/library_view.h"
#include "pvanalyze/trace/payload.h"

namespace pvanalyze::libraries {

// It is valid while its handler runs.
struct DiagnosticEvent {
  enum class Role : uint8_t {
    plain,
    start,  // the filter made it the Start of an activity, with an id of its own
    stop,
    span_end,  // of an ActivitySource's span. It has the id of the activity around the span.
  };

  Role role = Role::plain;
  Text source;
  Text name;
  const Value* arguments = nullptr;

  std::optional<std::string> argument(std::string_view key) const;
  std::optional<int> http_status() const;
  std::optional<double> span_duration_ms() const;

  static std::optional<std::function<bool(Bytes, DiagnosticEvent&)>> reader_for(const EventType& type);
};

// A value from a span's tags, "[db.namespace, shop],[server.port, 5432]". Nothing is escaped there, so a
// value ends where something follows that looks like the next of the conventional, dotted keys.
std::optional<std::string_view> tag_in(std::string_view tags, std::string_view key);

}  // namespace pvanalyze::libraries

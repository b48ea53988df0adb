// The named values of an XML element or a JSON object, and what both tools spell alike.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/schema/finished/gc.h"

namespace pvanalyze::gcinfo {

struct Fields {
  // Empty if there is no such value.
  std::function<std::string_view(const std::string& name)> text;

  // The tools write numbers as their user's culture does. With `decimal_mark` all other marks group digits.
  // Without it nothing is grouped, and a comma stands for the point.
  std::string_view decimal_mark;

  // Nothing unless it is a plausible size, count or time.
  std::optional<double> number(const std::string& name) const;
  std::optional<double> signed_number(const std::string& name) const;
  std::optional<uint32_t> count(const std::string& name) const;

  // 0 if it is absent, as what older runtimes lack is. Anything but a number is counted in `unreadable`.
  double size(const std::string& name, size_t& unreadable) const;

  // Nothing unless it has a number and a generation.
  std::optional<finished::Gc> gc(const std::string& number_name, const std::string& generation_name) const;

  clr::GcPerHeapHistory::Generation generation(size_t& unreadable) const;
};

}  // namespace pvanalyze::gcinfo

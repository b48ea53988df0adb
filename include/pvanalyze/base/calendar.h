// Wall-clock times as .NET keeps them: in units of 100 ns, from the year 1 to 9999.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pvanalyze {

struct CivilTime {
  int year = 1;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int fraction = 0;  // in units of 100 ns
};

// Every way to make one gives nothing for a time that does not exist or lies outside those years.
class WallTime {
 public:
  static constexpr int64_t units_per_second = 10'000'000;

  static std::optional<WallTime> from_utc(const CivilTime& utc);
  static std::optional<WallTime> from_file_time(int64_t units_since_1601);
  std::optional<WallTime> plus(int64_t units) const;

  CivilTime utc() const;
  CivilTime local() const;

  // "2024-02-29T12:30:45.5Z" and "2024-02-29T13:30:45.5+01:00"; the fraction has no trailing zeros.
  std::string iso_utc() const;
  std::string iso_local() const;

 private:
  explicit WallTime(int64_t units) : units_(units) {}
  int64_t local_offset_seconds() const;

  int64_t units_;  // since 1970-01-01 UTC
};

}  // namespace pvanalyze

#include "pvanalyze/base/calendar.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>

#include "pvanalyze/base/system.h"

namespace pvanalyze {
namespace {

namespace chrono = std::chrono;
using Units = chrono::duration<int64_t, std::ratio<1, WallTime::units_per_second>>;

constexpr int64_t start_of_year(int year) {
  return Units(chrono::sys_days(chrono::year(year) / 1 / 1).time_since_epoch()).count();
}

CivilTime civil_time(int64_t units) {
  const auto days = chrono::floor<chrono::days>(Units(units));
  const chrono::year_month_day date{chrono::sys_days(days)};
  const int64_t in_day = (Units(units) - days).count();
  const auto seconds = static_cast<int>(in_day / WallTime::units_per_second);
  return {static_cast<int>(date.year()),
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day())),
          seconds / 3600,
          seconds / 60 % 60,
          seconds % 60,
          static_cast<int>(in_day % WallTime::units_per_second)};
}

std::string iso_text(const CivilTime& time) {
  std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:07}", time.year, time.month, time.day,
                                 time.hour, time.minute, time.second, time.fraction);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

std::optional<WallTime> WallTime::from_utc(const CivilTime& utc) {
  const auto in = [](int value, int first, int last) { return value >= first && value <= last; };
  if (!in(utc.year, 1, 9999) || !in(utc.month, 1, 12) || !in(utc.day, 1, 31) || !in(utc.hour, 0, 23) ||
      !in(utc.minute, 0, 59) || !in(utc.second, 0, 60) || !in(utc.fraction, 0, units_per_second - 1)) {
    return std::nullopt;
  }
  const chrono::year_month_day date = chrono::year(utc.year) / utc.month / utc.day;
  if (!date.ok()) return std::nullopt;
  const Units time = chrono::sys_days(date).time_since_epoch() + chrono::hours(utc.hour) +
                     chrono::minutes(utc.minute) + chrono::seconds(utc.second) + Units(utc.fraction);
  return WallTime(time.count());
}

std::optional<WallTime> WallTime::from_file_time(int64_t units_since_1601) {
  if (units_since_1601 < 0) return std::nullopt;
  return WallTime(start_of_year(1601)).plus(units_since_1601);
}

std::optional<WallTime> WallTime::plus(int64_t units) const {
  if (units < start_of_year(1) - units_ || units >= start_of_year(10000) - units_) return std::nullopt;
  return WallTime(units_ + units);
}

int64_t WallTime::local_offset_seconds() const {
  const int64_t seconds = chrono::floor<chrono::seconds>(Units(units_)).count();
  const std::optional<std::tm> fields = system::local_time(seconds);
  if (!fields) return 0;
  const std::optional<WallTime> shifted =
      from_utc({fields->tm_year + 1900, fields->tm_mon + 1, fields->tm_mday, fields->tm_hour, fields->tm_min,
                fields->tm_sec, 0});
  return shifted ? shifted->units_ / units_per_second - seconds : 0;
}

CivilTime WallTime::utc() const {
  return civil_time(units_);
}

CivilTime WallTime::local() const {
  return civil_time(units_ + local_offset_seconds() * units_per_second);
}

std::string WallTime::iso_utc() const {
  return iso_text(utc()) + "Z";
}

std::string WallTime::iso_local() const {
  const int64_t minutes = local_offset_seconds() / 60;
  return fmt::format("{}{}{:02}:{:02}", iso_text(local()), minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                     std::abs(minutes) % 60);
}

}  // namespace pvanalyze

#include "pvanalyze/trace/time_sorter.h"

#include <random>

#include "pvanalyze/trace/event.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

struct NumberedRecord {
  Event event;
  uint32_t precedence = 0;
  int number = 0;
};

using NumberedRecords = std::vector<NumberedRecord>;

NumberedRecord record_at(Ticks ticks, int number, uint32_t precedence = 0) {
  return {{.ticks = ticks}, precedence, number};
}

}  // namespace

TEST_CASE("the sorter gives the order of a stable sort by time and precedence", "[sorter]") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  NumberedRecords records;
  for (int number = 0; number < 2000; ++number) {
    records.push_back(
        record_at(static_cast<Ticks>(random() % 50), number, static_cast<uint32_t>(random() % 3)));
  }
  TimeSorter<NumberedRecord> sorter;
  for (size_t at = 0; at < records.size(); at += 100)
    sorter.add(std::span(records).subspan(at, 100), nullptr);
  std::vector<int> numbers;
  sorter.release_all([&](const NumberedRecord& record) { numbers.push_back(record.number); });

  std::stable_sort(records.begin(), records.end(), [](const auto& a, const auto& b) {
    return std::tie(a.event.ticks, a.precedence) < std::tie(b.event.ticks, b.precedence);
  });
  std::vector<int> expected;
  for (const NumberedRecord& record : records) expected.push_back(record.number);
  CHECK(numbers == expected);
}

TEST_CASE("the sorter holds back what is not yet due, and its owner with it", "[sorter]") {
  auto records = std::make_shared<NumberedRecords>(
      NumberedRecords{record_at(1, 1), record_at(5, 3), record_at(latest_ticks, 4), record_at(4, 2)});
  const std::weak_ptr<NumberedRecords> watched = records;
  TimeSorter<NumberedRecord> sorter;
  sorter.add(*records, records);
  records.reset();

  std::vector<int> numbers;
  const auto keep = [&](const NumberedRecord& record) { numbers.push_back(record.number); };
  sorter.release_before(5, keep);
  CHECK(numbers == std::vector{1, 2});
  CHECK_FALSE(watched.expired());
  sorter.release_all(keep);
  CHECK(numbers == std::vector{1, 2, 3, 4});
  CHECK(watched.expired());
}

}  // namespace pvanalyze::test

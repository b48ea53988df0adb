#include "pvanalyze/base/cpu_probe.h"

#include <sys/stat.h>

#include <bit>
#include <filesystem>
#include <map>

#include "proc_file.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

class WatchedThread {
 public:
  WatchedThread(std::string folder, int64_t id, bool keeps_files_open) : folder_(std::move(folder)) {
    last_.thread = static_cast<uint32_t>(innermost_id(folder_, id));
    last_.outer_id = id;
    if (!keeps_files_open) return;
    schedstat_.emplace(folder_ + "/schedstat");
    wchan_.emplace(folder_ + "/wchan");
  }

  uint32_t id() const { return last_.thread; }

  // Adds a reading if the thread has run or waited for a core since the last. False if it has ended.
  bool read_into(std::vector<ThreadReading>& readings) {
    const std::string counters = text_of(schedstat_, "/schedstat");
    std::string_view numbers = counters;
    const std::optional<int64_t> cpu_ns = take_proc_number(numbers);
    const std::optional<int64_t> ready_ns = take_proc_number(numbers);
    if (!cpu_ns || !ready_ns) return false;
    const bool is_same = std::cmp_equal(*cpu_ns, last_.cpu_ns) && std::cmp_equal(*ready_ns, last_.ready_ns);
    if (is_same && change_count_ > 0) return true;

    last_.cpu_ns = static_cast<uint64_t>(*cpu_ns);
    last_.ready_ns = static_cast<uint64_t>(*ready_ns);
    ThreadReading& reading = readings.emplace_back(last_);
    reading.sleeps_in = text_of(wchan_, "/wchan");
    // A thread gets its name soon after it starts, and seldom another.
    if (std::has_single_bit(++change_count_)) {
      const std::string name(trim(text_of(std::nullopt, "/comm")));
      if (!name.empty() && name != name_) reading.name = name_ = name;
    }
    return true;
  }

 private:
  std::string text_of(const std::optional<ProcFile>& kept, const char* name) const {
    return (kept && kept->is_open() ? kept->read() : ProcFile(folder_ + name).read()).value_or("");
  }

  std::string folder_;
  std::optional<ProcFile> schedstat_;
  std::optional<ProcFile> wchan_;
  ThreadReading last_;
  std::string name_;
  uint64_t change_count_ = 0;
};

class ProcCpuProbe final : public CpuProbe {
 public:
  ProcCpuProbe(int64_t process, const std::string& folder)
      : process_(process), task_folder_(folder + "/task/"), most_kept_open_(raise_open_file_limit() / 4) {}

  std::optional<CpuReading> read() override {
    const std::optional<uint64_t> process_cpu_ns = system::process_cpu_ns(process_);
    struct stat status {};
    if (!process_cpu_ns || stat(task_folder_.c_str(), &status) != 0) return std::nullopt;

    CpuReading reading{*process_cpu_ns};
    for (auto thread = threads_.begin(); thread != threads_.end();) {
      const bool has_ended = !thread->second.read_into(reading.changed_threads);
      if (has_ended) reading.ended_threads.push_back(thread->second.id());
      thread = has_ended ? threads_.erase(thread) : std::next(thread);
    }
    // The folder has a link from each thread, and two more.
    if (status.st_nlink != threads_.size() + 2) add_new_threads(reading.changed_threads);
    reading.thread_count = threads_.size();
    return reading;
  }

 private:
  void add_new_threads(std::vector<ThreadReading>& readings) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(task_folder_, error), end; entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename().string();
      std::string_view digits = name;
      const int64_t id = take_proc_number(digits).value_or(0);
      const auto [thread, is_new] =
          threads_.try_emplace(id, task_folder_ + name, id, threads_.size() < most_kept_open_);
      if (is_new && !thread->second.read_into(readings)) threads_.erase(thread);
    }
  }

  int64_t process_;
  std::string task_folder_;
  size_t most_kept_open_;
  std::map<int64_t, WatchedThread> threads_;
};

}  // namespace

int64_t clock_offset_ns(int64_t process) {
  return monotonic_offset_ns("/proc/" + std::to_string(process)) - monotonic_offset_ns("/proc/self");
}

std::unique_ptr<CpuProbe> CpuProbe::open(int64_t process) {
  const std::string folder = "/proc/" + std::to_string(process);
  // A kernel that keeps no such counters has no file, or one of zeros.
  const std::string counters = ProcFile(folder + "/schedstat").read().value_or("");
  if (counters.empty() || counters.starts_with("0 0 0")) return nullptr;
  return std::make_unique<ProcCpuProbe>(process, folder);
}

}  // namespace pvanalyze

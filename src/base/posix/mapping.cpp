#include "mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace pvanalyze {
namespace {

// Touching a page that the file no longer has raises SIGBUS. The handler puts zeros there and notes the
// place. It may take no lock, so it finds the mappings in a list whose guards are reused but never freed.
struct Guard {
  std::atomic<uint8_t*> begin{nullptr};
  std::atomic<size_t> size{0};
  std::atomic<size_t> intact_size{0};
  Guard* next = nullptr;
};

std::atomic<Guard*> first_guard{nullptr};
std::atomic<size_t> page_size{0};

void on_bus_error(int signal_number, siginfo_t* info, void* /*context*/) {
  for (Guard* guard = first_guard; guard != nullptr; guard = guard->next) {
    const size_t offset =
        reinterpret_cast<uintptr_t>(info->si_addr) - reinterpret_cast<uintptr_t>(guard->begin.load());
    if (offset >= guard->size) continue;
    const size_t lost = offset - offset % page_size;
    size_t intact = guard->intact_size;
    while (lost < intact && !guard->intact_size.compare_exchange_weak(intact, lost)) {
    }
    constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    if (mmap(guard->begin + lost, guard->size - lost, PROT_READ, flags, -1, 0) != MAP_FAILED) return;
  }
  (void)std::signal(signal_number, SIG_DFL);  // Not ours: let it strike again.
}

void catch_bus_errors() {
  page_size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  struct sigaction action {};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

Guard& claim_guard(uint8_t* begin) {
  for (Guard* guard = first_guard; guard != nullptr; guard = guard->next) {
    uint8_t* vacant = nullptr;
    if (guard->begin.compare_exchange_strong(vacant, begin)) return *guard;
  }
  auto* const added = new Guard{.begin = begin, .next = first_guard};
  while (!first_guard.compare_exchange_weak(added->next, added)) {
  }
  return *added;
}

class Mapping final : public Storage {
 public:
  Mapping(uint8_t* begin, size_t size) : guard_(claim_guard(begin)) {
    guard_.intact_size = size;
    guard_.size = size;
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  ~Mapping() override {
    munmap(guard_.begin, guard_.size.exchange(0));
    guard_.begin = nullptr;
  }

  Bytes bytes() const override { return {guard_.begin.load(), guard_.size.load()}; }
  size_t intact_size() const override { return guard_.intact_size; }

  void give_back(size_t begin, size_t end) const override {
    begin -= begin % page_size;
    end = std::min<size_t>(end, guard_.size);
    end -= end % page_size;
    if (begin < end) madvise(guard_.begin + begin, end - begin, MADV_DONTNEED);
  }

 private:
  Guard& guard_;
};

}  // namespace

std::unique_ptr<Storage> map_descriptor(int descriptor, size_t size) {
  void* const begin = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (begin == MAP_FAILED) return nullptr;
  catch_bus_errors();
  return std::make_unique<Mapping>(static_cast<uint8_t*>(begin), size);
}

}  // namespace pvanalyze

#include "pvanalyze/base/sleeping_stack.h"

#include <sys/uio.h>

#include <bit>

#include "proc_file.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::system {
namespace {

// "NUMBER ARGUMENTS... 0xSP 0xIP", or "running". Nothing if the caller may not debug the process.
std::optional<std::string> system_call_of(int64_t process, int64_t thread) {
  return ProcFile("/proc/" + std::to_string(process) + "/task/" + std::to_string(thread) + "/syscall").read();
}

uint64_t register_value(std::string_view text) {
  uint64_t value = 0;
  if (text.starts_with("0x")) std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
  return value;
}

// It ends where the stack does, since the next page is a guard or unmapped. Unlike a read of /proc/ID/mem
// this does not force its way through those.
std::vector<uint8_t> memory_from([[maybe_unused]] int64_t process, [[maybe_unused]] uint64_t address) {
#ifdef __linux__
  constexpr uint64_t page_size = 4096;
  constexpr size_t most_pages = 32;
  std::array<iovec, most_pages> pages{};
  for (iovec& page : pages) {
    page = {std::bit_cast<void*>(static_cast<uintptr_t>(address)), page_size - address % page_size};
    address += page.iov_len;
  }
  std::array<uint8_t, most_pages * page_size> buffer;
  const iovec copy{buffer.data(), buffer.size()};
  const ssize_t size = process_vm_readv(static_cast<pid_t>(process), &copy, 1, pages.data(), pages.size(), 0);
  if (size > 0) return {buffer.begin(), buffer.begin() + size};
#endif
  return {};
}

}  // namespace

// The second question is for a filter that refuses the call itself, as a container may have.
bool can_read_sleeping_stacks(int64_t process) {
  const int own_byte = 0;
  return system_call_of(process, process) &&
         !memory_from(getpid(), std::bit_cast<uintptr_t>(&own_byte)).empty();
}

std::optional<SleepingStack> sleeping_stack_of(int64_t process, int64_t thread) {
  const std::string call = system_call_of(process, thread).value_or("");
  const std::vector<std::string_view> words = split(trim(call), ' ');
  if (words.size() < 3) return std::nullopt;
  SleepingStack stack{register_value(words.back()), register_value(words[words.size() - 2])};
  stack.bytes = memory_from(process, stack.stack_pointer);
  const bool has_moved = system_call_of(process, thread) != call;
  if (stack.bytes.empty() || has_moved) return std::nullopt;
  return stack;
}

}  // namespace pvanalyze::system

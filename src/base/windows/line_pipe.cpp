#include "pvanalyze/base/line_pipe.h"

#include <array>
#include <thread>

namespace pvanalyze {

LinePipe::LinePipe() {
  path_ = folder_.write("lines.txt", "");
  file_.emplace(File::open_to_read(path_));
}

LinePipe::~LinePipe() = default;

std::string LinePipe::read(std::chrono::milliseconds patience) const {
  std::array<uint8_t, 16'384> piece{};
  const size_t size = file_->read_some(piece);
  if (size == 0) std::this_thread::sleep_for(patience);
  return std::string(as_chars(Bytes(piece).first(size)));
}

}  // namespace pvanalyze

// A gzip is unpacked a piece at a time, and the next piece is begun before the last is read. Its job gets
// only packed bytes that are at hand, so it never waits for a pipe. All else happens on the reader's thread,
// at the same points whether or not the jobs have a thread of their own.
#include <algorithm>
#include <array>
#include <future>
#include <optional>
#include <utility>

#include "archives.h"
#include "inflater.h"
#include "pvanalyze/base/errors.h"

namespace pvanalyze::input {
namespace {

class GzipStream final : public ByteStream {
 public:
  explicit GzipStream(const Layer& layer) : layer_(layer), packed_(layer.archive->read()) {}

  size_t read(std::span<uint8_t> buffer) override {
    while (!wait(std::chrono::minutes(1))) {
    }
    const size_t size = std::min(buffer.size(), unread_.size());
    std::copy_n(unread_.begin(), size, buffer.begin());
    unread_ = unread_.subspan(size);
    return size;
  }

  // Packed bytes may have come that give nothing yet, so only an unpacked one is proof.
  bool wait(std::chrono::milliseconds patience) override {
    const Deadline deadline = deadline_in(patience);
    while (unread_.empty() && !ended_) {
      if (job_.valid()) {
        take_piece();
      } else if (!packed_->arrives(1, deadline)) {
        return false;
      } else if (packed_->ahead(1).empty()) {
        end();
      } else {
        begin_piece();
      }
    }
    return true;
  }

  void work_ahead() override { launch_ = std::launch::async | std::launch::deferred; }

  std::optional<double> share_done() const override { return packed_->share_done(packed_->offset()); }

 private:
  using Piece = std::array<uint8_t, size_t{1} << 20>;

  void begin_piece() {
    constexpr size_t most_at_once = size_t{1} << 30;
    const Bytes packed = packed_->ahead(0);
    if (layer_.is_outermost) layer_.limit->allow_for(packed_->offset() + packed.size());
    job_ = std::async(launch_, &Inflater::run, &inflater_,
                      packed.first(std::min(packed.size(), most_at_once)), std::span<uint8_t>(*filling_));
  }

  void take_piece() {
    const Inflater::Step step = job_.get();
    std::swap(filling_, filled_);
    unread_ = Bytes(*filled_).first(step.unpacked_bytes);
    layer_.limit->check(unpacked_bytes_ += step.unpacked_bytes);
    packed_->advance(step.packed_bytes);
    if (inflater_.has_stopped()) return end();
    const bool has_packed_bytes = packed_->arrives(1, Deadline()) && !packed_->ahead(0).empty();
    // After a full piece, more may come out though nothing more goes in.
    if (has_packed_bytes || unread_.size() == filled_->size()) begin_piece();
    packed_->release_pages(packed_->offset());
  }

  void end() {
    using State = Inflater::State;
    ended_ = true;
    const State state = inflater_.state();
    if (state == State::in_member) layer_.faults->is_cut = true;
    if (state == State::corrupt) layer_.faults->is_corrupt = true;
    if (state == State::wrong_checksum) {
      throw InputError(
          "it is a gzip file whose checksum is wrong; get a new copy, or to use it anyway pipe it through "
          "'gzip -dc'");
    }
  }

  Layer layer_;
  std::unique_ptr<ByteWindow> packed_;
  Inflater inflater_;
  // They are not cleared, so that a small input touches few pages.
  std::unique_ptr<Piece> filling_{new Piece};
  std::unique_ptr<Piece> filled_{new Piece};
  Bytes unread_;
  uint64_t unpacked_bytes_ = 0;
  bool ended_ = false;
  std::launch launch_ = std::launch::deferred;
  std::future<Inflater::Step> job_;  // It stands last, since its destructor waits for the job.
};

}  // namespace

Input unpack_gzip(const Layer& layer) {
  const Input::Reopen open = [layer] { return std::make_unique<GzipStream>(layer); };
  return Input(open(), layer.archive->can_read_again() ? open : nullptr);
}

}  // namespace pvanalyze::input

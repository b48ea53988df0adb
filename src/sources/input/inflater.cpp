#include "inflater.h"

#include <new>
#include <string_view>

namespace pvanalyze::input {

Inflater::Inflater() {
  constexpr int expects_gzip = 16;
  if (inflateInit2(&stream_, MAX_WBITS + expects_gzip) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() {
  inflateEnd(&stream_);
}

Inflater::Step Inflater::run(Bytes packed, std::span<uint8_t> room) {
  stream_.next_in = const_cast<uint8_t*>(packed.data());  // zlib only reads it.
  stream_.avail_in = static_cast<uInt>(packed.size());
  stream_.next_out = room.data();
  stream_.avail_out = static_cast<uInt>(room.size());
  do {
    state_ = state_after(inflate(&stream_, Z_NO_FLUSH));
    if (state_ == State::after_member && stream_.total_in > signature_size) inflateReset(&stream_);
  } while (!has_stopped() && stream_.avail_in > 0 && stream_.avail_out > 0);
  return {packed.size() - stream_.avail_in, room.size() - stream_.avail_out};
}

Inflater::State Inflater::state_after(int status) const {
  if (status == Z_STREAM_END) return State::after_member;
  const bool may_be_padding = state_ == State::after_member;
  if (status == Z_OK || status == Z_BUF_ERROR)
    return may_be_padding && stream_.total_in < signature_size ? State::after_member : State::in_member;
  if (may_be_padding && stream_.total_in <= signature_size) return State::in_padding;
  const std::string_view cause = stream_.msg != nullptr ? stream_.msg : "";
  const bool is_in_trailer = cause == "incorrect data check" || cause == "incorrect length check";
  return is_in_trailer ? State::wrong_checksum : State::corrupt;
}

}  // namespace pvanalyze::input

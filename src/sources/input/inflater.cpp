#include "inflater.h"

#include <isa-l/igzip_lib.h>

#include <string_view>

namespace pvanalyze::input {

// ISA-L could read the header by itself, but then forgets its flags if it comes in two parts.
struct Inflater::Library {
  Library() {
    isal_inflate_init(&stream);
    isal_gzip_header_init(&header);
    stream.crc_flag = ISAL_GZIP_NO_HDR_VER;
  }

  inflate_state stream{};
  isal_gzip_header header{};
};

Inflater::Inflater() : library_(std::make_unique<Library>()) {}
Inflater::~Inflater() = default;

Inflater::Step Inflater::run(Bytes packed, std::span<uint8_t> room) {
  inflate_state& stream = library_->stream;
  stream.next_in = const_cast<uint8_t*>(packed.data());  // ISA-L only reads it.
  stream.avail_in = static_cast<uint32_t>(packed.size());
  stream.next_out = room.data();
  stream.avail_out = static_cast<uint32_t>(room.size());
  do {
    if (state_ == State::in_data) {
      read_data();
    } else if (stream.avail_in > 0) {
      read_header();
    }
  } while (!has_stopped() && stream.avail_in > 0 && stream.avail_out > 0);
  return {packed.size() - stream.avail_in, room.size() - stream.avail_out};
}

void Inflater::read_header() {
  inflate_state& stream = library_->stream;
  if (state_ == State::after_member) {
    constexpr std::string_view signature = "\x1F\x8B";
    const std::string_view wanted = signature.substr(signature_bytes_, stream.avail_in);
    if (!as_chars(Bytes(stream.next_in, stream.avail_in)).starts_with(wanted)) {
      state_ = State::in_padding;
      return;
    }
    signature_bytes_ += wanted.size();
    if (signature_bytes_ == signature.size()) state_ = State::in_header;
  }
  const int status = isal_read_gzip_header(&stream, &library_->header);
  if (status == ISAL_DECOMP_OK) state_ = State::in_data;
  if (status < 0) state_ = State::corrupt;
}

void Inflater::read_data() {
  inflate_state& stream = library_->stream;
  const int status = isal_inflate(&stream);
  if (status < 0) {
    state_ = status == ISAL_INCORRECT_CHECKSUM ? State::wrong_checksum : State::corrupt;
  } else if (stream.block_state == ISAL_BLOCK_FINISH) {
    isal_inflate_reset(&stream);
    state_ = State::after_member;
    signature_bytes_ = 0;
  }
}

}  // namespace pvanalyze::input

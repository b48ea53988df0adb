#include "pvanalyze/export/pprof.h"

#include <cstdint>

#include "pvanalyze/base/compress.h"
#include "pvanalyze/base/interner.h"
#include "pvanalyze/base/numbers.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {
namespace {

constexpr double nanoseconds_per_ms = 1e6;

// A protocol buffer message. The format needs only two of the wire types: varints, and bytes with a length.
class ProtoMessage {
 public:
  template <class Field>
  ProtoMessage& number(Field field, uint64_t value) {
    return varint(static_cast<uint64_t>(field) << 3U).varint(value);
  }

  template <class Field>
  ProtoMessage& bytes(Field field, std::string_view value) {
    varint(static_cast<uint64_t>(field) << 3U | 2U).varint(value.size());
    encoded_ += value;
    return *this;
  }

  template <class Field>
  ProtoMessage& message(Field field, const ProtoMessage& value) {
    return bytes(field, value.encoded_);
  }

  // Varints without a field make up a packed list.
  ProtoMessage& varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7U) encoded_ += static_cast<char>((value & 0x7FU) | 0x80U);
    encoded_ += static_cast<char>(value);
    return *this;
  }

  const std::string& encoded() const { return encoded_; }

 private:
  std::string encoded_;
};

// The numbers of the fields in profile.proto.
enum class ProfileField : uint8_t {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string_table,
  duration_nanos = 10,
  comment = 13,
  default_sample_type
};
enum class ValueTypeField : uint8_t { type = 1, unit };
enum class SampleField : uint8_t { location_id = 1, value };
enum class MappingField : uint8_t {
  id = 1,
  filename = 5,
  has_functions = 7,
  has_filenames,
  has_line_numbers
};
enum class LocationField : uint8_t { id = 1, mapping_id, line = 4 };
enum class LineField : uint8_t { function_id = 1, line };
enum class FunctionField : uint8_t { id = 1, name, system_name, filename };

enum class PprofIndex : uint32_t {};

// An id is an index plus one, since 0 means none. A frame of the profile is a location.
class PprofEncoder {
 public:
  PprofEncoder(const Output& out, const Profile& profile, const PprofHeader& header)
      : out_(out), profile_(profile) {
    string_index("");               // The format wants it first.
    mapping_id(header.trace_name);  // pprof takes the first for the program, and titles its reports with it.
    const bool is_time = profile.unit() == Unit::milliseconds;
    add_sample_type("samples", "count");
    add_sample_type(header.sample_type, is_time ? "nanoseconds" : name_of(profile.unit()));
    message_.number(ProfileField::default_sample_type, string_index(header.sample_type));
    message_.number(ProfileField::duration_nanos, whole(header.duration_ms * nanoseconds_per_ms));
    for (const std::string& comment : header.comments)
      message_.number(ProfileField::comment, string_index(comment));
    profile.for_each_stack([&](Path frames, const Weight& weight) {
      add_sample(frames, weight.samples, whole(weight.amount * (is_time ? nanoseconds_per_ms : 1)));
    });
    for (size_t frame = 0; frame < profile.frame_count(); ++frame) add_location(static_cast<FrameId>(frame));
  }

  const std::string& encoded() const { return message_.encoded(); }

 private:
  static uint64_t whole(double value) { return static_cast<uint64_t>(round_to_integer(value)); }

  // Texts are escaped, since pprof prints them on a terminal as they are.
  uint64_t string_index(std::string_view text) {
    const size_t known = strings_.size();
    const std::string escaped = printable(out_.masked(text));
    const size_t index = index_of(strings_.intern(escaped));
    if (index == known) message_.bytes(ProfileField::string_table, escaped);
    return index;
  }

  void add_sample_type(std::string_view type, std::string_view unit) {
    ProtoMessage value_type;
    value_type.number(ValueTypeField::type, string_index(type));
    value_type.number(ValueTypeField::unit, string_index(unit));
    message_.message(ProfileField::sample_type, value_type);
  }

  void add_sample(Path frames, uint64_t samples, uint64_t amount) {
    ProtoMessage locations;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
      locations.varint(index_of(*frame) + 1);
    ProtoMessage sample;
    sample.message(SampleField::location_id, locations);
    sample.message(SampleField::value, ProtoMessage().varint(samples).varint(amount));
    message_.message(ProfileField::sample, sample);
  }

  void add_location(FrameId id) {
    const Frame& frame = profile_.frame(id);
    ProtoMessage line;
    line.number(LineField::function_id, function_id(frame));
    if (frame.name.line()) line.number(LineField::line, frame.name.line()->number);
    ProtoMessage location;
    location.number(LocationField::id, index_of(id) + 1);
    location.number(LocationField::mapping_id, mapping_id(frame.group));
    message_.message(ProfileField::location, location.message(LocationField::line, line));
  }

  // pprof cuts what looks like C++ out of a name that equals the system name, and leaves any other alone.
  uint64_t function_id(const Frame& frame) {
    const std::string file = frame.name.line() ? frame.name.line()->file : "";
    const size_t known = functions_.size();
    const uint64_t id = index_of(functions_.intern(frame.name.full() + '\n' + file)) + 1;
    if (id <= known) return id;
    const std::string& name = frame.name.display(NameForm::qualified);
    ProtoMessage function;
    function.number(FunctionField::id, id);
    function.number(FunctionField::name, string_index(name));
    if (name != frame.name.full())
      function.number(FunctionField::system_name, string_index(frame.name.full()));
    function.number(FunctionField::filename, string_index(file));
    message_.message(ProfileField::function, function);
    return id;
  }

  // A mapping says that its names are complete, or pprof would look for the module on this machine.
  uint64_t mapping_id(const std::string& module) {
    const size_t known = modules_.size();
    const uint64_t id = index_of(modules_.intern(module)) + 1;
    if (id <= known) return id;
    ProtoMessage mapping;
    mapping.number(MappingField::id, id).number(MappingField::filename, string_index(module));
    mapping.number(MappingField::has_functions, 1)
        .number(MappingField::has_filenames, 1)
        .number(MappingField::has_line_numbers, 1);
    message_.message(ProfileField::mapping, mapping);
    return id;
  }

  const Output& out_;
  const Profile& profile_;
  ProtoMessage message_;
  Interner<std::string, PprofIndex> strings_;
  Interner<std::string, PprofIndex> functions_;
  Interner<std::string, PprofIndex> modules_;
};

}  // namespace

void write_pprof(Output& out, const Profile& profile, const PprofHeader& header) {
  out.write(gzip_compressed(PprofEncoder(out, profile, header).encoded()));
}

}  // namespace pvanalyze

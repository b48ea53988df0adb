#include "pvanalyze/sources/nettrace/reader.h"
#include "pvanalyze/sources/serializer.h"

namespace pvanalyze::nettrace {

// A binary header has zeros, which tells it from a text that happens to begin with the same word.
bool is_nettrace(Bytes start) {
  const std::string_view chars = as_chars(start).substr(0, signature_bytes);
  return chars.starts_with("Nettrace") &&
         (chars.size() < signature_bytes || chars.find('\0') != std::string_view::npos);
}

// One that is cut before its first object is taken for netperf, whose reader then says so.
bool is_netperf(Bytes start) {
  using namespace std::string_view_literals;
  constexpr size_t shortest_object = 24;
  const std::optional<std::string_view> object = first_serialized_object(start);
  const auto has = [&object](std::string_view name) { return object->find(name) != std::string_view::npos; };
  return object && (has("\x05\0\0\0Trace"sv) || has("EventPipeFile") || object->size() < shortest_object);
}

}  // namespace pvanalyze::nettrace

// Finds the statement that an instruction of one compilation of a method belongs to.
#pragma once

#include <optional>
#include <set>
#include <string_view>

#include "pvanalyze/symbols/il_maps.h"
#include "pvanalyze/symbols/merged_statements.h"

namespace pvanalyze {

class CompiledStatements {
 public:
  // The lines and the maps must outlast it.
  CompiledStatements(const MethodLines& method, const IlMaps& maps, const MethodBody& body)
      : method_(method), maps_(maps), body_(body), mapped_(maps.il_offsets(body)) {}

  // `callee` is the name of the method in the next frame inwards, or empty.
  std::optional<StatementChoice> find(uint32_t native_offset, AddressKind kind,
                                      std::string_view callee) const;

 private:
  bool is_reached_only_from_before(uint32_t native_offset) const;
  bool is_one_line(const IlRange& range) const;

  const MethodLines& method_;
  const IlMaps& maps_;
  MethodBody body_;
  std::set<uint32_t> mapped_;
};

}  // namespace pvanalyze

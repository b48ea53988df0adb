#include "pvanalyze/listings/il/token_names.h"

#include "support/check.h"
#include "support/listings.h"

namespace pvanalyze::test {

TEST_CASE("a method's parts tell an iterator from an async method, as those in a trace do", "[il]") {
  const Buffer file = read_bytes(listings_folder() / "Listed.dll");
  const il::Assembly assembly(file);
  const auto name_of = [&assembly](uint32_t token) {
    const MethodName parts = il::TokenNames(assembly).parts_of_method(metadata::Token::of(token));
    return FrameName::of_method("Listed", {parts.type(), parts.method(), parts.signature()}).display();
  };
  CHECK(name_of(0x06000027) == "Work.Count (iterator)");
  CHECK(name_of(0x0600002D) == "Work.Later (async)");
}

}  // namespace pvanalyze::test

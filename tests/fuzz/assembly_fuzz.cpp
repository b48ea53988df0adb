// Reads bytes as an assembly and as a bundle, and lists every method.
#include <cstdlib>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/listings/il/assembly_facts.h"
#include "pvanalyze/listings/il/il_listing.h"
#include "pvanalyze/listings/il/method_families.h"
#include "pvanalyze/symbols/il/code_pieces.h"
#include "pvanalyze/symbols/metadata/bundle.h"

namespace {

using namespace pvanalyze;

void require_utf8(const std::string& text) {
  if (from_utf8(as_bytes(text)) != text) std::abort();
}

void list_assembly(Bytes file) {
  const il::Assembly assembly(file);
  il::facts_of(assembly);
  il::totals_of(assembly);
  const std::vector<il::Token> methods = il::find_methods(assembly, {MethodPattern("*e*")});
  il::contents_of(assembly, methods);
  SourceFiles sources({});
  il::Lister lister(assembly, nullptr, sources);
  for (const il::Token method : methods) {
    il::pieces_of(assembly, method.value(), {0});
    const il::Listing listing = lister.list(method);
    require_utf8(listing.name.full());
    for (const il::ListedInstruction& instruction : listing.instructions) {
      require_utf8(instruction.operand);
      if (instruction.offset >= listing.code_size.value_or(0)) std::abort();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    for (const metadata::BundledAssembly& bundled : metadata::read_bundle({data, size})) bundled.content();
    list_assembly({data, size});
  } catch (const InputError&) {
    // Refusing is an answer too.
  }
  return 0;
}

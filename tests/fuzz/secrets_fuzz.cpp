// Masks the secrets in any text, also as SQL. What is left must be valid UTF-8.
#include <cstdlib>
#include <string>

#include "pvanalyze/base/secrets.h"
#include "pvanalyze/base/sql_text.h"
#include "pvanalyze/base/unicode.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pvanalyze;
  const std::string text = from_utf8({data, size});
  for (const std::string& masked :
       {mask_secrets(text), mask_secrets_in_url_path(text), brief_statement(statement_name(text, false), 40),
        statement_name(text, true)}) {
    if (from_utf8(as_bytes(masked)) != masked) std::abort();
  }
  return 0;
}

// The text of a database's statement, as it is shown.
#pragma once

#include <string>
#include <string_view>

namespace pvanalyze {

// On one line, and of bounded length. Unless they are kept, its comments are gone, and a "?" stands for each
// string and number, and for each list of those. So it holds no secrets, and is the same for any values.
std::string statement_name(std::string_view sql, bool keeps_literals);

// In at most so many characters. A query first loses its list of columns.
std::string brief_statement(std::string_view name, size_t room);

}  // namespace pvanalyze

#include "pvanalyze/base/sql_text.h"

#include <random>

#include "pvanalyze/schema/libraries/diagnostic_events.h"
#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("a statement's name has no values", "[requests]") {
  const auto name = [](std::string_view sql) { return statement_name(sql, false); };
  CHECK(name("SELECT t1.a\n  FROM t1 WHERE b = 'it''s' AND c > 4.5e3 -- why\n") ==
        "SELECT t1.a FROM t1 WHERE b = ? AND c > ?");
  CHECK(name("SELECT \"a 1\" FROM [b 2] WHERE c IN (1, 2,3) AND d = N'x'") ==
        "SELECT \"a 1\" FROM [b 2] WHERE c IN (?) AND d = ?");
  CHECK(name("UPDATE t SET a = @p0, b = $1, c = 0xFF /* k=v */") == "UPDATE t SET a = @p0, b = $1, c = ?");
  CHECK(name("SELECT $k$ it's $k$, q'[it's]' || a") == "SELECT ? || a");
  CHECK(name("SELECT ARRAY['a', 'b'], `c` FROM t WHERE d = \"e\"") ==
        "SELECT ARRAY[?], `c` FROM t WHERE d = ?");
  CHECK(name("SELECT 'never closed") == "SELECT ?");
  CHECK(statement_name("SELECT  'a'\n", true) == "SELECT 'a'");
  CHECK(name(std::string(20'000, 'a')).size() == 8000);
}

TEST_CASE("no string of a statement shows, however it is escaped", "[requests]") {
  std::mt19937 random(7);
  const std::vector<std::string> pieces{"secret", "''", "\\\\", " ", "--", "/*", "\"", "$$", "[", "\n"};
  for (int round = 0; round < 2000; ++round) {
    // One dialect escapes a quote with a backslash, and in the other a backslash can end a string.
    const bool has_escapes = random() % 2 == 0;
    std::string sql = "SELECT a";
    for (int literal = 0; literal < 3; ++literal) {
      sql += " || '";
      for (auto left = random() % 5; left > 0; --left)
        sql += random() % 4 == 0 ? (has_escapes ? "\\'" : "\\") : pieces[random() % pieces.size()];
      sql += "'";
    }
    CAPTURE(sql);
    REQUIRE_THAT(statement_name(sql, false), !has("secret"));
  }
}

TEST_CASE("a long query first loses its columns", "[requests]") {
  CHECK(brief_statement("SELECT a, b, c, d FROM t", 30) == "SELECT a, b, c, d FROM t");
  CHECK(brief_statement("SELECT a, b, c, d FROM t", 20) == "SELECT ... FROM t");
  CHECK(brief_statement("DELETE FROM orders WHERE a", 14) == "DELETE FROM...");
}

TEST_CASE("a tag's value may hold commas and brackets", "[requests]") {
  const std::string tags = "[db.statement, SELECT [a],[b], [c] FROM t],[db.system, mssql]";
  CHECK(libraries::tag_in(tags, "db.statement") == "SELECT [a],[b], [c] FROM t");
  CHECK(libraries::tag_in(tags, "db.system") == "mssql");
  CHECK_FALSE(libraries::tag_in(tags, "system"));
}

}  // namespace pvanalyze::test

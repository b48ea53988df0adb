#include "pvanalyze/base/secrets.h"

#include <random>

#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("a secret is masked, and the text around it stays", "[secrets]") {
  // The secret stands between « and ».
  const std::string marked = GENERATE(
      as<std::string>(), "dotnet Shop.dll --password «hunter2» --urls http://*:80", "app --api-key=«abc» -v",
      "app /Password:«abc» x", "app --Db:Password «hunter2» --Jwt:Key=«abc» x",
      "app --token \"«two words»\" x", "env PGPASSWORD=«x» DB_PASS=«y» psql",
      "msbuild -p:SigningSecret=«abc» a.proj", "Server=db;User Id=sa;Password=«p@ss word!»;Pooling=true",
      "Host=db; Pwd = «abc»;", "cannot open \"Server=db;Password=«two words»\" now",
      "Driver=x;PWD={«a;b}}c»};Uid=u", "Password='«it''s;»';Host=db", "with 'Host=db;Password=«abc»'",
      "cache:6379,password=«abc»,ssl=True",
      "Endpoint=sb://a.example/;SharedAccessKeyName=Root;SharedAccessKey=«ab/c+d=»",
      "AccountName=shop;AccountKey=«ab/c+d==»;EndpointSuffix=example", "amqp://guest:«p@ss»@queue:5672/v",
      "postgres://app:«a/b»@db/shop", "redis://:«abc»@cache", "https://«0a1b2c»@git.example/x.git",
      "https://a.example/c/b?sv=2024&sig=«ab%2Fc»&sp=r failed", "https://a.example/f?code=«abc»&page=2",
      "https://a.example/?t=«9f86d081884c7d659a2f»",
      "https://hooks.example/services/T01/«Zk3x9QwLm2Vb7RtYp0AsDf4G»",
      "https://api.example/«bot123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw»/send",
      "GET /reset/«3fa85f64-5717-4562-b3fc-2c963f66afa6»/confirm took 3 ms",
      "Authorization: Bearer «mF_9.B5f-4.1JqM»", "Authorization=Basic «dXNlcjpwYXNz»",
      "bad: «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» is too old",
      R"({"user":"a","password":"«a\"b»","n":1})", "wrong password: «hunter2»",
      "X-Api-Key: «9f86d081884c7d659a2f»", "tenant=north,api_token=«abc»,zone=1",
      "url.path=/reset/«9f86d081884c7d659a2f»,zone=1", "localhost:5000/r/«9f86d081884c7d659a2f» failed",
      "hooks.example.com/«9f86d081884c7d659a2f»");
  std::string text = marked;
  std::string expected = marked;
  for (size_t at = 0; (at = expected.find("«")) != std::string::npos;) {
    expected.replace(at, expected.find("»") + 2 - at, "***");
    text.erase(text.find("«"), 2).erase(text.find("»"), 2);
  }
  CHECK(mask_secrets(text) == expected);
  CHECK(mask_secrets(expected) == expected);
}

TEST_CASE("text that only resembles a secret stays", "[secrets]") {
  const std::string text = GENERATE(
      as<std::string>(), "System.Runtime, Version=8.0.0.0, PublicKeyToken=b03f5f7f11d50a3a",
      "Auth.HashPassword: 40% of the CPU time",
      "Shop!Shop.Auth.Check(class System.String password, value class CancellationToken)",
      "id.example:8443/connect/token: 4 calls", "POST /token 200",
      "gen_ai.token.type=input,max_tokens=5,bypass=true",
      "An item with the same key has already been added. Key: north", "The Bearer token is invalid",
      "pvanalyze heap /tmp/3fa85f64-5717-4562-b3fc-2c963f66afa6/a.nettrace --show-secrets --top 5",
      "https://a.example:8080/blog/how-to-write-fast-code-in-2024/@ann?page=2",
      "GET /api/v2/GetCustomerOrdersByRegion", "app --password-file /run/p --no-auth --verbose",
      "WHERE u.Token = @p0 AND a.Key = b.Key AND password=?", "Password=;Host=db", "--Secret:Name=shop");
  CHECK(mask_secrets(text) == text);
}

TEST_CASE("a path that stands alone is masked only if it is known to be a URL's", "[secrets]") {
  const std::string path = "/reset/Zk3x9QwLm2Vb7RtYp0AsDf4G/orders";
  CHECK(mask_secrets(path) == path);
  CHECK(mask_secrets_in_url_path(path) == "/reset/***/orders");
}

TEST_CASE("nearly all random tokens are known as such", "[secrets]") {
  const std::string alphabet =
      GENERATE(as<std::string>(), "0123456789abcdef", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
               "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
  std::mt19937 random(1);
  size_t missed = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string token;
    while (token.size() < 32) token += alphabet[random() % alphabet.size()];
    if (!looks_like_token(token)) ++missed;
  }
  CHECK(missed <= 10);
}

}  // namespace pvanalyze::test

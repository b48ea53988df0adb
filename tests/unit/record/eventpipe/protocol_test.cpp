#include "pvanalyze/record/eventpipe/protocol.h"

#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("providers are read as dotnet-trace reads them, and merged", "[live]") {
  std::vector<record::Provider> providers;
  record::add_providers(providers, R"(A, B:10:verbose ,C::4:Specs="x/y:-z,w\nv";k=1,b:0x1:2:n=1,)");
  const uint64_t all = ~uint64_t{0};
  CHECK(providers == std::vector<record::Provider>{{"A", all, 5, ""},
                                                   {"B", 0x11, 5, "n=1"},
                                                   {"C", all, 4, "Specs=\"x/y:-z,w\nv\";k=1"}});
}

TEST_CASE("lists among the arguments are joined, and other values replaced", "[record]") {
  std::vector<record::Provider> providers;
  record::add_providers(providers,
                        R"(D:::FilterAndPayloadSpecs="a:-x;y\nb";k=1,M:::Metrics="*,R";Interval=1)");
  record::add_providers(providers, R"(D:::k=2;FilterAndPayloadSpecs="b\nc",M:::Metrics=Mine)");
  CHECK(providers.at(0).arguments == "FilterAndPayloadSpecs=\"a:-x;y\nb\nc\";k=2");
  CHECK(providers.at(1).arguments == "Metrics=\"*,R\nMine\";Interval=1");
}

TEST_CASE("a request to start a session has the layout of CollectTracing2", "[live]") {
  using namespace std::string_view_literals;
  CHECK(as_chars(record::start_request({{{"P", 1, 4, ""}}, 4096, true}).bytes()) ==
        "DOTNET_IPC_V1\0\x39\0\2\3\0\0"
        "\xFF\x0F\0\0\1\0\0\0\1\1\0\0\0"
        "\1\0\0\0\0\0\0\0\4\0\0\0\2\0\0\0P\0\0\0\0\0\0\0"sv);
}

TEST_CASE("a reply that is too short, or claims too much, is none", "[live]") {
  ByteWriter info;
  info.u64(1).raw(std::string(16, 'c')).u32(0xFFFFFFFF).utf16z("app");
  CHECK_FALSE(record::parse_process_info(info.bytes()));
  CHECK_FALSE(record::parse_reply_header(ByteWriter().raw("DOTNET_IPC_V1").u8(0).u16(19).u32(0xFF).bytes()));
  CHECK(record::parse_reply_header(ByteWriter().raw("DOTNET_IPC_V1").u8(0).u16(28).u32(0xFF).bytes())
            ->payload_size == 8);
  CHECK_FALSE(record::parse_greeting(as_bytes(std::string_view("ADVR_V1"))));
}

}  // namespace pvanalyze::test

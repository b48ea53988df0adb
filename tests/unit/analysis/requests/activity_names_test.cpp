#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/schema/libraries/activity_id.h"
#include "support/check.h"
#include "support/service_trace.h"

namespace pvanalyze::test {

TEST_CASE("an activity id is a path only in its own process", "[requests]") {
  // As .NET 10 wrote it.
  const Guid id{{0x1c, 0x72, 0x10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x37, 0x46, 0xae, 0x59}};
  const ProcessId process{19966};
  CHECK(libraries::activity_text(id, process) == "//1/114/1");
  CHECK(libraries::activity_text(id, ProcessId{1}) == "0010721c-0000-0000-0000-00003746ae59");

  const Guid parent = libraries::outer_activity(id).value();
  CHECK(libraries::activity_text(parent, process) == "//1/114");
  const Guid root = libraries::outer_activity(parent).value();
  CHECK(libraries::activity_text(root, process) == "//1");
  CHECK_FALSE(libraries::outer_activity(root));
  CHECK_FALSE(libraries::outer_activity(Guid::of("e13c0d23-ccbc-4e12-931b-d9cc2eee27e4")));
  CHECK(libraries::activity_text(activity_id({1, 300, 65535, 2}), ProcessId{100}) == "//1/300/65535/2");
}

TEST_CASE("the runtime's faulty ids still lead to their parents", "[requests]") {
  const auto text_of = [](const Guid& id) { return libraries::activity_text(id, ProcessId{100}); };
  // .NET 10 loses the third number of //1/5/61, and the first child of that reads like the 16th of //1/5.
  const Guid lost = packed_activity_id({0x15, 0xC0});
  CHECK(text_of(lost) == "//1/5/?");
  CHECK(libraries::may_be_shared(lost));
  CHECK(libraries::outer_activity(packed_activity_id({0x15, 0xC0, 0x10})) == lost);
  CHECK(libraries::outer_activity(lost) == packed_activity_id({0x15}));
  CHECK(text_of(packed_activity_id({0x15, 0xC0, 0x1C, 0x0B})) == "//1/5/?/1/11");
  // .NET 8 writes a zero byte after the 258.
  const Guid child = packed_activity_id({0x12, 0xC1, 0x02, 0x00, 0x10});
  CHECK(text_of(child) == "//1/2/258/1");
  CHECK(libraries::outer_activity(child) == packed_activity_id({0x12, 0xC1, 0x02}));
  CHECK_FALSE(libraries::may_be_shared(child));
}

TEST_CASE("route values give a path its template", "[requests]") {
  CHECK(route_from_values("/risk/7/", "[id, 7]") == "/risk/{id}");
  CHECK(route_from_values("/carts/1/items/1", "[cart, 1],[item, 1]") == "/carts/{cart}/items/{item}");
  CHECK(route_from_values("/a/1/b/2", "[y, 2],[x, 1]") == "/a/{x}/b/{y}");
  CHECK(route_from_values("/users/users", "[name, users]") == "/users/{name}");
  CHECK(route_from_values("/files/a/b.txt", "[rest, a/b.txt]") == "/files/{rest}");
  CHECK(route_from_values("/img/logo.png", "[file, logo],[type, png]") == "/img/{file}.{type}");
  CHECK(route_from_values("/towns/K%C3%B6ln%20Ost", "[town, Köln Ost]") == "/towns/{town}");
  CHECK(route_from_values("/Orders/Show/5", "[action, Show],[controller, Orders],[id, 5]") ==
        "/Orders/Show/{id}");
  CHECK(route_from_values("/v1/list", "[start, 1],[filter, ]") == "/v1/list");
  CHECK(route_from_values("/a%", "[broken") == "/a%");
}

TEST_CASE("a logged route loses its constraints", "[requests]") {
  CHECK(route_from_log("Executing endpoint 'HTTP: GET /bills/{id} => Bill'") == "/bills/{id}");
  CHECK(route_from_log(R"(Executing endpoint 'HTTP: GET /a/{n:regex(^\d{{3}}$)}/{*rest}')") ==
        "/a/{n}/{rest}");
  CHECK_FALSE(route_from_log("Executing endpoint 'Shop.OrdersController.Get (Shop)'"));
}

TEST_CASE("without a route only what looks like an id becomes one", "[requests]") {
  const auto guess_route = [](std::string_view path) {
    std::string route;
    append_guessed_route(route, path);
    return route;
  };
  const auto plain_path = [](std::string path) {
    make_plain(path);
    return path;
  };
  CHECK(plain_path("?page=2") == "/");
  CHECK(guess_route("/") == "/");
  CHECK(guess_route("/7//8/") == "/{id}//{id}");
  CHECK(guess_route("/v2/users/42/a1") == "/v2/users/{id}/a1");
  CHECK(guess_route("/jobs/6f9619ff-8b86-d011-b42d-00c04fc964ff/feed") == "/jobs/{id}/feed");
  CHECK(plain_path("/login?password=x#y") == "/login");
  CHECK(plain_path("/" + std::string(5000, 'a')).size() == 300);
  CHECK(fits_route("GET /Stock/bolt", "GET /stock/{sku}"));
  CHECK_FALSE(fits_route("PUT /stock/bolt", "GET /stock/{sku}"));
}

}  // namespace pvanalyze::test

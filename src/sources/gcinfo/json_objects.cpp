#include "json_objects.h"

#include <nlohmann/json.hpp>

#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/base/limits.h"

namespace pvanalyze::gcinfo {
namespace {

class JsonObjects final : public nlohmann::json::json_sax_t {
 public:
  using Visitor = std::function<void(std::string_view, const Fields&)>;

  explicit JsonObjects(const Visitor& visit) : visit_(visit) {}

  bool null() override { return add(" "); }  // It is no number, and no name either.
  bool boolean(bool /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
  bool string(string_t& value) override { return add(value); }

  bool key(string_t& name) override {
    constexpr size_t longest_key = 100;
    open_.back().key = name.substr(0, longest_key);
    return true;
  }

  bool start_object(size_t /*size*/) override { return begin(false); }
  bool start_array(size_t /*size*/) override { return begin(true); }

  bool end_object() override {
    report(open_.back());
    return end_array();
  }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  // The outermost object says whose the rest is, so it counts even if it does not end.
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    if (!open_.empty()) report(open_.front());
    return false;
  }

 private:
  struct Container {
    std::string path;
    std::string key;  // of the value that comes next
    bool is_array = false;
    std::vector<std::pair<std::string, std::string>> values;
  };

  bool begin(bool is_array) {
    if (open_.size() == limits::type_nesting) limits::refuse("the nesting of JSON", limits::type_nesting);
    open_.push_back({open_.empty() ? "" : open_.back().path + "/" + open_.back().key, "*", is_array});
    return true;
  }

  bool add(const std::string& value) {
    if (!open_.empty() && !open_.back().is_array) open_.back().values.emplace_back(open_.back().key, value);
    return true;
  }

  void report(const Container& object) const {
    const auto text = [&object](const std::string& name) -> std::string_view {
      for (const auto& [its_name, value] : object.values) {
        if (its_name == name) return value;
      }
      return {};
    };
    visit_(object.path, Fields{text});
  }

  const Visitor& visit_;
  std::vector<Container> open_;
};

}  // namespace

bool for_each_json_object(std::string_view text,
                          const std::function<void(std::string_view, const Fields&)>& visit) {
  JsonObjects objects(visit);
  return nlohmann::json::sax_parse(text, &objects);
}

}  // namespace pvanalyze::gcinfo

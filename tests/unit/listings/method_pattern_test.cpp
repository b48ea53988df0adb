#include "pvanalyze/listings/method_pattern.h"

#include <fmt/ranges.h>

#include "pvanalyze/listings/jit/jit_names.h"
#include "pvanalyze/listings/jit/jit_output.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

// The indexes of the methods below that the pattern chooses.
std::string methods_chosen_by(const std::string& pattern,
                              MethodPattern::Fit good_enough = MethodPattern::Fit::exact) {
  std::vector<Function> methods;
  for (const MethodName& name :
       std::vector<MethodName>{{"Shop.Cart", "Add", "void(int32)"},                        // 0
                               {"Shop.Cart", "Add", "void(class System.String)"},          // 1
                               {"Shop.Cart", "AddAll", "void()"},                          // 2
                               {"Shop.Cart", ".ctor", "void()"},                           // 3
                               {"Shop.Cart", "get_Total", "int32()"},                      // 4
                               {"Shop.Cart+<AddAll>d__3", "MoveNext", "void()"},           // 5
                               {"Shop.Box`1", "Add", "void(!0,bool)"},                     // 6
                               {"Shop.Box`1", "System.IDisposable.Dispose", "void()"}}) {  // 7
    methods.push_back({.name = FrameName::of_method("App", name),
                       .token = 0x06000001 + static_cast<uint32_t>(methods.size())});
  }
  return fmt::to_string(fmt::join(choose_methods({MethodPattern(pattern)}, methods, good_enough), " "));
}

}  // namespace

TEST_CASE("a method is found by any form of its name", "[listings]") {
  for (const auto& [pattern, chosen] :
       std::vector<std::pair<std::string, std::string>>{{"Add", "0 1 6"},
                                                        {" cart.add ", "0 1"},
                                                        {"Cart::Add", "0 1"},
                                                        {"Cart.Add(string)", "1"},
                                                        {"Cart.Add(int) Cart.cs:12", "0"},
                                                        {"App!Shop.Cart.Add(class System.String)", "1"},
                                                        {"Other!Shop.Cart.Add", ""},
                                                        {"Shop.Cart:Add(int):this", "0"},
                                                        {"...art.Add(int)", "0"},
                                                        {"art.Add", ""},
                                                        {"Box<int>.Add(int, bool)", "6"},
                                                        {"App!Shop.Box`1[System.__Canon].Add(!0,bool)", "6"},
                                                        {"Box.Add(int)", ""},
                                                        {"new Cart()", "3"},
                                                        {".ctor", "3"},
                                                        {"Cart.Total", "4"},
                                                        {"Cart.AddAll", "2"},
                                                        {"Cart.AddAll (async)", "5"},
                                                        {"Shop.Cart+<AddAll>d__3.MoveNext()", "5"},
                                                        {"Box<T>.IDisposable.Dispose()", "7"},
                                                        {"Dispose", "7"},
                                                        {"Box", "6 7"},
                                                        {"Cart.Add*", "0 1 2"},
                                                        {"0x06000003", "2"}}) {
    CAPTURE(pattern);
    CHECK(methods_chosen_by(pattern) == chosen);
  }
  CHECK(methods_chosen_by("Cart.AddAll", MethodPattern::Fit::made_from) == "2 5");
}

TEST_CASE("the JIT's names are printed as in the source", "[listings]") {
  CHECK(jit::read_method_name("Listed.Box`1+Lid[int]:Weight():int:this").display() ==
        "Box<int>.Lid.Weight()");
  CHECK(jit::read_method_name("A.Work+<Count>d__9:MoveNext():bool:this").display() ==
        "Work.Count (iterator)");
  CHECK(jit::read_method_name("A.Work:Larger[long](long,System.String):long").display() ==
        "Work.Larger(long, string)");
}

TEST_CASE("comparing machine code hides addresses, and no other constant", "[listings]") {
  CHECK(jit::without_addresses("  mov rdi, 0x7FF7E9CDAFB8") ==
        jit::without_addresses("  mov rdi, 0x7F2CAD401680"));
  CHECK(jit::without_addresses("G_M000_IG02:  ;; offset=0x0016") == "G_M000_IG02:");
  CHECK(jit::without_addresses("imul eax, 0xF4243") != jit::without_addresses("imul eax, 0xF4261"));
  CHECK(jit::without_addresses("mov rax, 0x9E3779B97F4A7C15") == "mov rax, 0x9E3779B97F4A7C15");
}

}  // namespace pvanalyze::test

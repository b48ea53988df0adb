#include "pvanalyze/symbols/source_name.h"

#include "pvanalyze/symbols/frame_name.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

FrameName method_named(std::string_view type, std::string_view method,
                       std::string_view signature = "void  ()", NameDialect dialect = NameDialect::clr) {
  return FrameName::of_method("M", MethodName(type, method, signature), dialect);
}

std::string as_written(std::string_view type, std::string_view method,
                       std::string_view signature = "void  ()") {
  return method_named(type, method, signature).display();
}

}  // namespace

TEST_CASE("a name keeps its parts", "[names]") {
  const FrameName name = method_named("A.B.Type", "Method", "instance void  (class X.Y)");
  CHECK(name.full() == "M!A.B.Type.Method(class X.Y)");
  CHECK(name.module() == "M");
  CHECK(name.name_space() == "A.B");
  CHECK(name.type() == "A.B.Type");
  CHECK(name.method() == "Method");
  CHECK(name.parameters() == "(class X.Y)");
}

TEST_CASE("a namespace is found despite generics and nested types and interfaces", "[names]") {
  CHECK(method_named("A.B.Type", ".ctor").name_space() == "A.B");
  CHECK(method_named("A.B.Map`2[X.Y.Key,X.Y.Value]", "Get").name_space() == "A.B");
  CHECK(method_named("A.B.Outer+<>c", "<X.Y.Run>b__0").name_space() == "A.B");
  CHECK(method_named("A.B.List", "Other.Space.IWalker.Walk").name_space() == "A.B");
  CHECK(method_named("Program", "Main").name_space().empty());
}

TEST_CASE("a word before the namespace does not move its end", "[names]") {
  CHECK(method_named("valuetype Shop.Größenangabe", "Get").display(NameForm::qualified) ==
        "Shop.Größenangabe.Get()");
}

TEST_CASE("what the compiler made is named after what was written", "[names]") {
  CHECK(as_written("Store+<Inner>d__2", "MoveNext") == "Store.Inner (async)");
  CHECK(as_written("A.Store+<Items>d__3`1[System.__Canon]", "MoveNext", "instance bool  ()") ==
        "Store.Items (iterator)");
  CHECK(as_written("Program+<>c", "<<Main>$>b__0_5", "int32  (int32)") == "Program.Main (lambda 5)");
  CHECK(as_written("A.Cart+<>c__DisplayClass15_0", "<Pay>b__1") == "Cart.Pay (lambda 1)");
  CHECK(as_written("A.Cart+<>c+<<Pay>b__6_4>d", "MoveNext") == "Cart.Pay (async lambda 4)");
  CHECK(as_written("Program+<<Main>$>d__0", "MoveNext") == "Program.Main (async)");
  CHECK(as_written("Program", "<Main>") == "Program.Main (entry point)");
  CHECK(as_written("A.Cart", "<Pay>g__Round|13_5") == "Cart.Pay.Round (local function)");
  CHECK(as_written("A.Cart+<<Pay>g__Send|1_0>d", "MoveNext") == "Cart.Pay.Send (async local function)");
  CHECK(as_written("A.Cart+<A-IPriced-Parts>d__1", "MoveNext", "bool ()") == "Cart.IPriced.Parts (iterator)");
  CHECK(as_written("A.Cart+<Parts>d__1", "System.IDisposable.Dispose") ==
        "Cart.Parts (state machine Dispose)");
  CHECK(as_written("A.Cart+<>c", ".ctor") == "Cart (closure constructor)");
  CHECK(as_written("A.Cart+<>c", "<.cctor>b__12_0") == "static Cart (lambda 0)");
  CHECK(as_written("Orders.Pricing+main@21-1", "Invoke") == "Pricing.main (lambda at line 21)");
}

TEST_CASE("constructors and generics and parameters read as in C#", "[names]") {
  CHECK(as_written("A.Cart+Line", ".ctor", "void (class System.String,unsigned int8[])") ==
        "new Cart.Line(string, byte[])");
  CHECK(as_written("S.List`1[System.__Canon]", "Add", "void (int32)") == "List<T>.Add(int)");
  CHECK(as_written("S.List`1[System.Int32]", "Add", "void (!0)") == "List<int>.Add(int)");
  CHECK(as_written("S.Map`2+Walker`1[System.Int64,System.__Canon,A.Key]", "Step", "void (!1&,!2,!!0)") ==
        "Map<long, T2>.Walker<Key>.Step(ref T2, Key, U)");
  CHECK(as_written("A.B", "Run", "void (value class System.Span`1<wchar>,int,float64[0...,0...],void*)") ==
        "B.Run(Span<char>, nint, double[,], void*)");
  CHECK(as_written("A.B", "Run", "void (required_modifier System.InAttribute value class A.Big&)") ==
        "B.Run(ref Big)");
  CHECK(as_written("S.List`1[System.__Canon]", "System.Collections.Generic.IEnumerable<T>.GetEnumerator") ==
        "List<T>.IEnumerable<T>.GetEnumerator()");
}

TEST_CASE("Mono's names read the same", "[names]") {
  const auto mono = [](std::string_view type, std::string_view method, std::string_view signature) {
    return method_named(type, method, signature, NameDialect::mono).display();
  };
  CHECK(mono("Field.Program.<Main>d__6", "MoveNext", "void ()") == "Program.Main (async)");
  CHECK(mono("S.List<int>.Enumerator", "Seek", "void (int,single,intptr*,S.Task<string[]>)") ==
        "List<int>.Enumerator.Seek(int, float, nint*, Task<string[]>)");
  CHECK(mono("S.List<T_REF>", "Clear", "void ()") == "List<T>.Clear()");
}

TEST_CASE("a long name never loses the method's own", "[names]") {
  const FrameName name = method_named("Deep.Outer`1+Type[System.Int32]", "Method", "void (int32)");
  CHECK(name.shortened(27) == "Outer<int>.Type.Method(int)");
  CHECK(name.shortened(26) == "Outer<int>.Type.Method");
  CHECK(name.shortened(21) == "Outer<>.Type.Method");
  CHECK(name.shortened(18) == "Type.Method");
  CHECK(name.shortened(4) == "...Method");
  CHECK(FrameName::of_symbol("libx.so", "std::vector<int>::grow(long)").shortened(29) ==
        "libx.so!std::vector<>::grow");
}

TEST_CASE("types read as in the source", "[names]") {
  CHECK(display_type_name("System.Collections.Generic.List`1[Clinic.Visit]") == "List<Visit>");
  CHECK(display_type_name("Entry[System.String,System.Object][]") == "Entry<string, object>[]");
  CHECK(display_type_name("A.Failure`1[[System.Int32, System.Private.CoreLib, Version=10.0.0.0]]") ==
        "Failure<int>");
  CHECK(display_type_name("A.Box`1[A.Store+<Inner>d__2]") == "Box<Store.Inner (state machine)>");
  CHECK(type_name_contains("S.List`1[System.Int32]", "list<int>"));
}

TEST_CASE("a name that is no name comes through", "[names]") {
  CHECK(display_type_name("Type(0x1F)") == "Type(0x1F)");
  CHECK(as_written("", "", "").empty());
  CHECK(as_written("A>B", "<", "(") == "A>B.<()");
  std::string deep;
  for (int i = 0; i < 1000; ++i) deep += "A`1[";
  CHECK_THAT(as_written(deep, "Run"), has("A<A<") && has(".Run()"));
  CHECK(as_written("A.B", "Run", "(" + std::string(100'000, ',') + ")") == "B.Run(...)");
}

}  // namespace pvanalyze::test

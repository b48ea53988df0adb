#include "pvanalyze/symbols/elf/elf_file.h"

#if defined(__linux__) && defined(__x86_64__)

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <tuple>
#include <vector>

#include "pvanalyze/trace/value_text.h"

namespace pvanalyze {
namespace {

using DwarfExpression = std::span<const Dwarf_Op>;

template <class Item>
using Allocated = std::unique_ptr<Item, decltype([](Item* item) { std::free(item); })>;

// Removes an operation from the start, if it is of that kind.
const Dwarf_Op* take_operation(DwarfExpression& expression, unsigned first_kind, unsigned last_kind = 0) {
  if (expression.empty()) return nullptr;
  const Dwarf_Op& operation = expression.front();
  if (operation.atom < first_kind || operation.atom > std::max(first_kind, last_kind)) return nullptr;
  expression = expression.subspan(1);
  return &operation;
}

int64_t take_addition(DwarfExpression& expression) {
  const Dwarf_Op* const addition = take_operation(expression, DW_OP_plus_uconst);
  return addition == nullptr ? 0 : static_cast<int64_t>(addition->number);
}

std::optional<StackPlace> take_place(DwarfExpression& expression) {
  const bool has_cfa = take_operation(expression, DW_OP_call_frame_cfa) != nullptr;
  if (const Dwarf_Op* const known = take_operation(expression, DW_OP_breg0, DW_OP_breg15))
    return StackPlace{static_cast<uint8_t>(known->atom - DW_OP_breg0), static_cast<int64_t>(known->number)};
  if (const Dwarf_Op* const any = take_operation(expression, DW_OP_bregx)) {
    if (any->number >= general_register_count) return std::nullopt;
    return StackPlace{static_cast<uint8_t>(any->number), static_cast<int64_t>(any->number2)};
  }
  return has_cfa ? std::optional(StackPlace{caller_sp, take_addition(expression)}) : std::nullopt;
}

std::optional<FrameRule> rule_for_frame_end(Dwarf_Frame* frame, uint64_t address) {
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &operations, &count) != 0) return std::nullopt;
  DwarfExpression expression(operations, count);
  const std::optional<StackPlace> place = take_place(expression);
  if (!place || place->base == caller_sp) return std::nullopt;

  // The linker's table of calls has one expression for all its entries, which push a word after 11 bytes.
  if (take_operation(expression, DW_OP_breg16) != nullptr)
    return FrameRule::by_depth(address % 16 >= 11 ? 8 : 0);
  FrameRule rule{.frame_end = *place};
  if (take_operation(expression, DW_OP_deref) != nullptr) rule.added_to_stored = take_addition(expression);
  return expression.empty() ? std::optional(rule) : std::nullopt;
}

struct SavedRegister {
  bool is_undefined = false;
  std::optional<StackPlace> place;
};

SavedRegister saved_register(Dwarf_Frame* frame, int number) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(frame, number, room.data(), &operations, &count) != 0) return {};
  if (count == 0) return {.is_undefined = operations != nullptr};
  DwarfExpression expression(operations, count);
  const std::optional<StackPlace> place = take_place(expression);
  return {.place = expression.empty() ? place : std::nullopt};
}

// "WKS::gc_heap::mark_phase", from "_ZN3WKS7gc_heap10mark_phaseEi".
std::string source_name_of_symbol(const char* symbol) {
  constexpr size_t longest_demangled = 1000;  // The demangler recurses as deep as a name asks.
  const std::string_view mangled = symbol;
  if (!mangled.starts_with("_Z") || mangled.size() > longest_demangled) return symbol;
  const Allocated<char> demangled(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr));
  if (!demangled) return symbol;
  const std::string_view name = demangled.get();
  int depth = 0;
  for (size_t at = name.rfind(')'); at < name.size(); --at) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return std::string(name.substr(0, at));
  }
  return std::string(name);
}

class ElfutilsFile final : public ElfFile {
 public:
  // It writes nothing, though its interface does not say so.
  explicit ElfutilsFile(std::shared_ptr<const Storage> file)
      : file_(std::move(file)),
        elf_(elf_memory(const_cast<char*>(as_chars(file_->bytes()).data()), file_->bytes().size()), elf_end) {
  }

  bool is_for_x64() const {
    const Elf64_Ehdr* const header = elf64_getehdr(elf_.get());
    return header != nullptr && header->e_machine == EM_X86_64 && header->e_ident[EI_DATA] == ELFDATA2LSB;
  }

  // The library's own call for this would link in two more libraries, for compressed files.
  std::string build_id() const override {
    for (const auto& [header, notes] : sections_of({SHT_NOTE})) {
      GElf_Nhdr note{};
      size_t name_at = 0;
      size_t id_at = 0;
      for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name_at, &id_at)) != 0;) {
        const Bytes bytes(static_cast<const uint8_t*>(notes->d_buf), notes->d_size);
        if (note.n_type == NT_GNU_BUILD_ID && as_chars(bytes.subspan(name_at)).starts_with(ELF_NOTE_GNU))
          return hex_of(bytes.subspan(id_at, note.n_descsz));
      }
    }
    return "";
  }

  std::optional<uint64_t> address_of(uint64_t file_offset) const override {
    GElf_Phdr segment{};
    for (int index = 0; gelf_getphdr(elf_.get(), index, &segment) != nullptr; ++index) {
      const bool is_code = segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0;
      if (is_code && file_offset - segment.p_offset < segment.p_filesz)
        return segment.p_vaddr + (file_offset - segment.p_offset);
    }
    return std::nullopt;
  }

  std::optional<ElfFunction> function_at(uint64_t address) override {
    if (!symbols_) symbols_ = read_symbols();
    const auto after =
        std::partition_point(symbols_->begin(), symbols_->end(),
                             [address](const Symbol& symbol) { return symbol.start <= address; });
    if (after == symbols_->begin()) return std::nullopt;
    const Symbol& symbol = *std::prev(after);
    if (address - symbol.start >= symbol.size) return std::nullopt;
    return ElfFunction{symbol.start, symbol.start + symbol.size, source_name_of_symbol(symbol.name.data())};
  }

  std::optional<FrameRule> rule_at(uint64_t address) override {
    if (!frames_) frames_.emplace(dwarf_getcfi_elf(elf_.get()), dwarf_cfi_end);
    Dwarf_Frame* found = nullptr;
    if (dwarf_cfi_addrframe(frames_->get(), address, &found) != 0) return std::nullopt;
    const Allocated<Dwarf_Frame> frame(found);
    bool is_signal_frame = false;
    const SavedRegister caller =
        saved_register(found, dwarf_frame_info(found, nullptr, nullptr, &is_signal_frame));
    if (caller.is_undefined) return FrameRule{.is_root = true};
    std::optional<FrameRule> rule = rule_for_frame_end(found, address);
    if (!rule || !caller.place) return std::nullopt;
    rule->return_address = *caller.place;
    rule->saved_bp = saved_register(found, bp_register).place;
    rule->is_signal_frame = is_signal_frame;
    return rule;
  }

 private:
  struct Symbol {
    uint64_t start;
    uint64_t size;
    std::string_view name;  // A zero follows it.
  };

  std::vector<std::pair<GElf_Shdr, Elf_Data*>> sections_of(std::initializer_list<uint32_t> types) const {
    std::vector<std::pair<GElf_Shdr, Elf_Data*>> found;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr header{};
      if (gelf_getshdr(section, &header) != nullptr &&
          std::find(types.begin(), types.end(), header.sh_type) != types.end())
        found.emplace_back(header, elf_getdata(section, nullptr));
    }
    return found;
  }

  // Of several names for one function, the shortest comes last, and is found.
  std::vector<Symbol> read_symbols() const {
    std::vector<Symbol> symbols;
    for (const auto& [header, table] : sections_of({SHT_SYMTAB, SHT_DYNSYM})) {
      GElf_Sym symbol{};
      for (int index = 0; gelf_getsym(table, index, &symbol) != nullptr; ++index) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF)
          continue;
        const char* const name = elf_strptr(elf_.get(), header.sh_link, symbol.st_name);
        if (name != nullptr && *name != 0) symbols.push_back({symbol.st_value, symbol.st_size, name});
      }
    }
    std::sort(symbols.begin(), symbols.end(), [](const Symbol& a, const Symbol& b) {
      return std::tuple(a.start, b.name.size(), a.name) < std::tuple(b.start, a.name.size(), b.name);
    });
    return symbols;
  }

  std::shared_ptr<const Storage> file_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_;
  std::optional<std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)>> frames_;
  std::optional<std::vector<Symbol>> symbols_;
};

}  // namespace

bool ElfFile::is_supported() {
  return true;
}

std::unique_ptr<ElfFile> ElfFile::open(std::shared_ptr<const Storage> file) {
  if (!file || !as_chars(file->bytes()).starts_with(ELFMAG)) return nullptr;
  elf_version(EV_CURRENT);
  auto elf = std::make_unique<ElfutilsFile>(std::move(file));
  return elf->is_for_x64() ? std::move(elf) : nullptr;
}

}  // namespace pvanalyze

#else

namespace pvanalyze {

bool ElfFile::is_supported() {
  return false;
}

std::unique_ptr<ElfFile> ElfFile::open(std::shared_ptr<const Storage> /*file*/) {
  return nullptr;
}

}  // namespace pvanalyze

#endif

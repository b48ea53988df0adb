#include "pvanalyze/record/sampler/unwinder.h"

#include "pvanalyze/record/sampler/prolog.h"
#include "pvanalyze/schema/collector/sampler_events.h"

namespace pvanalyze::record {
namespace {

constexpr size_t most_unwound_frames = 512;
constexpr size_t most_chained_frames = 127;  // the kernel's limit
constexpr size_t most_known_addresses = 30'000;
constexpr uint64_t word_size = 8;

uint64_t plus_offset(uint64_t address, int64_t offset) {
  return address + static_cast<uint64_t>(offset);
}

bool is_replaced_by(const std::optional<ManagedBody>& outer, const std::optional<ManagedBody>& inner) {
  return inner && outer && inner->is_osr && !outer->is_osr && inner->method_id == outer->method_id;
}

}  // namespace

// The way through one stack.
class Unwinder::Walk {
 public:
  Walk(Unwinder& unwinder, const ThreadState& start)
      : unwinder_(unwinder),
        code_(unwinder.code_),
        start_(start),
        copy_begin_(start.registers[sp_register].value_or(0)),
        frame_{start.ip, copy_begin_, start.registers[bp_register], true} {}

  UnwoundStack run() {
    while (stack_.addresses.size() < most_unwound_frames) {
      stack_.addresses.push_back(frame_.ip);
      const KnownCode here = unwinder_.code_at(frame_.ip, frame_.was_interrupted);
      if (here.rule && here.rule->is_root) return std::move(stack_);
      if (!here.rule && !here.is_of_file) stack_.has_guesses = true;
      if (step(here)) continue;
      if (frame_.bp == 0 || append_chain(here.body)) return std::move(stack_);
      break;
    }
    stack_.addresses.push_back(collector::lost_root_address);
    return std::move(stack_);
  }

 private:
  struct Frame {
    uint64_t ip = 0;
    uint64_t sp = 0;
    std::optional<uint64_t> bp;
    bool was_interrupted = false;
  };

  bool step(const KnownCode& here) {
    const bool has_stepped =
        (here.rule ? step_by(*here.rule) : step_out_of_stub(here)) || step_by(FrameRule::by_frame_pointer());
    if (has_stepped && here.body && here.body->is_osr) step_over_replaced_frame(here.body);
    return has_stepped;
  }

  // The runtime's stubs have no frame, and nothing tells of them.
  bool step_out_of_stub(const KnownCode& here) {
    if (!frame_.was_interrupted || here.body) return false;
    const std::optional<uint64_t> top = word_at(frame_.sp);
    return top && unwinder_.is_return_address(*top) && step_by(FrameRule::by_depth(0));
  }

  // Code that takes over a running method builds on that method's frame, and seems to be called by it.
  void step_over_replaced_frame(const std::optional<ManagedBody>& replacement) {
    const std::optional<ManagedBody> body = unwinder_.code_at(frame_.ip, false).body;
    if (!body || !is_replaced_by(body, replacement)) return;
    if (!step_by(rule_from_frame_size(code_.code_from(body->start, longest_prolog))))
      step_by(FrameRule::by_frame_pointer());
  }

  // Changes nothing unless the rule leads up the stack, to code.
  bool step_by(const FrameRule& rule) {
    if (rule.frame_end.base == bp_register && !frame_.bp) frame_.bp = find_frame_pointer();
    const std::optional<uint64_t> sp = frame_end_by(rule);
    if (!sp || *sp <= frame_.sp) return false;
    const std::optional<uint64_t> ip = word_at(address_of(rule.return_address, sp));
    if (!ip) return false;
    if (!code_.is_code(*ip)) {
      stack_.has_guesses = true;  // The record of its mapping may lie in another processor's ring.
      return false;
    }
    // After an epilog has restored it, its place lies below the copy.
    const std::optional<uint64_t> saved_bp =
        rule.saved_bp ? word_at(address_of(*rule.saved_bp, sp)) : std::nullopt;
    frame_ = {*ip, *sp, saved_bp ? saved_bp : frame_.bp, rule.is_signal_frame};
    return true;
  }

  std::optional<uint64_t> frame_end_by(const FrameRule& rule) {
    const std::optional<uint64_t> address = address_of(rule.frame_end, std::nullopt);
    if (!address || !rule.added_to_stored) return address;
    const std::optional<uint64_t> stored = *address < copy_begin_ ? find_stored_sp(rule) : word_at(address);
    return stored ? std::optional(plus_offset(*stored, *rule.added_to_stored)) : std::nullopt;
  }

  // OpenSSL keeps its old stack pointer just below the new one, where the copy does not reach. The same value
  // lies further up too.
  std::optional<uint64_t> find_stored_sp(const FrameRule& rule) {
    const MappedCode* const library = code_.mapped_at(frame_.ip);
    return find_word([&](uint64_t /*address*/, uint64_t word) {
      const std::optional<uint64_t> ip = word_at(plus_offset(word, *rule.added_to_stored) - word_size);
      return ip && code_.mapped_at(*ip) == library && unwinder_.is_return_address(*ip);
    });
  }

  // For a sleeping thread the kernel gives no frame pointer. If no frame has saved it, it points to the first
  // pair of a stack address and a return address.
  std::optional<uint64_t> find_frame_pointer() {
    constexpr uint64_t largest_frame = 1 << 20;
    uint64_t found = 0;
    const auto is_frame_record = [&](uint64_t address, uint64_t word) {
      found = address;
      const std::optional<uint64_t> ip = word_at(address + word_size);
      return word - address < largest_frame && ip && unwinder_.is_return_address(*ip);
    };
    return find_word(is_frame_record) ? std::optional(found) : std::nullopt;
  }

  // The first word of this frame or a later one that points up the stack, and passes the test.
  template <class Test>
  std::optional<uint64_t> find_word(const Test& passes) {
    for (uint64_t address = frame_.sp; const std::optional<uint64_t> word = word_at(address);
         address += word_size) {
      if (*word > address && passes(address, *word)) return word;
    }
    return std::nullopt;
  }

  // Goes on with the kernel's chain, from the frame that the frame pointer is at. Returns whether that gets
  // to the root.
  bool append_chain(std::optional<ManagedBody> inner) {
    ByteReader chain(start_.frame_chain);
    chain.skip(word_size);  // the instruction
    std::optional<uint64_t> bp = start_.registers[bp_register];
    for (; bp && bp != frame_.bp && !chain.empty(); bp = word_at(bp)) chain.skip(word_size);
    if (!bp || chain.empty()) return false;
    for (uint64_t ip = chain.u64(); chain.ok() && code_.is_code(ip); ip = chain.u64()) {
      const std::optional<ManagedBody> body = unwinder_.code_at(ip, false).body;
      if (!is_replaced_by(body, inner)) stack_.addresses.push_back(ip);
      inner = body;
    }
    return start_.frame_chain.size() < most_chained_frames * word_size;
  }

  // The other registers are known only in the innermost frame.
  std::optional<uint64_t> address_of(const StackPlace& place, std::optional<uint64_t> frame_end) const {
    std::optional<uint64_t> base;
    if (place.base == caller_sp) {
      base = frame_end;
    } else if (place.base == sp_register) {
      base = frame_.sp;
    } else if (place.base == bp_register) {
      base = frame_.bp;
    } else if (frame_.sp == copy_begin_) {
      base = start_.registers.at(place.base);
    }
    return base ? std::optional(plus_offset(*base, place.offset)) : std::nullopt;
  }

  std::optional<uint64_t> word_at(std::optional<uint64_t> address) const {
    if (!address) return std::nullopt;
    ByteReader copy(start_.stack);
    copy.skip(*address - copy_begin_);
    const uint64_t word = copy.u64();
    return copy.ok() ? std::optional(word) : std::nullopt;
  }

  Unwinder& unwinder_;
  CodeSpace& code_;
  const ThreadState& start_;
  uint64_t copy_begin_;
  Frame frame_;
  UnwoundStack stack_;
};

UnwoundStack Unwinder::unwind(const ThreadState& state) {
  if (state.ip == 0) return {};
  if (std::exchange(epoch_, code_.epoch()) != code_.epoch() || known_.size() > most_known_addresses)
    known_.clear();
  return Walk(*this, state).run();
}

Unwinder::KnownCode Unwinder::code_at(uint64_t address, bool was_interrupted) {
  const uint64_t key = 2 * address + (was_interrupted ? 1 : 0);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const KnownCode code = look_up(address, was_interrupted);
  if (code.rule || code.is_of_file) known_[key] = code;
  return code;
}

Unwinder::KnownCode Unwinder::look_up(uint64_t address, bool was_interrupted) {
  const uint64_t inside =
      was_interrupted ? address : address - 1;  // A call can be a function's last instruction.
  const MappedCode* const mapped = code_.mapped_at(inside);
  if (mapped == nullptr) return {};
  KnownCode code{.is_of_file = mapped->file != nullptr};
  if (const std::optional<uint64_t> own_address = mapped->elf_address_of(inside)) {
    code.rule = mapped->file->elf->rule_at(*own_address);
    return code;
  }
  code.body = code_.body_at(inside);
  if (!code.body) return code;
  if (was_interrupted) {
    const size_t before = std::min<uint64_t>(epilog_context, address - code.body->start);
    code.rule =
        rule_from_epilog(code_.code_before(address, before), code_.code_from(address, epilog_context));
  }
  const std::vector<uint8_t> prolog = code_.code_from(code.body->start, longest_prolog);
  if (!code.rule && !prolog.empty()) code.rule = rule_from_prolog(prolog, address - code.body->start);
  return code;
}

bool Unwinder::is_return_address(uint64_t address) {
  return code_.is_code(address) && ends_with_call(code_.code_before(address, word_size));
}

}  // namespace pvanalyze::record

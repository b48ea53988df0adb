#include "pvanalyze/record/sampler/sampler_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/record/probes/waiting_probe.h"
#include "pvanalyze/record/sampler/earlier_methods.h"
#include "pvanalyze/record/sampler/kernel_sampler.h"
#include "pvanalyze/schema/collector/sampler_events.h"

namespace pvanalyze::record {
namespace {

// For the GC's pauses, the modules, and the methods with their maps to IL.
constexpr std::string_view providers_for_names = "Microsoft-Windows-DotNETRuntime:0x20019:5";

// Stores the choice at the start of the trace.
class SamplerNotice final : public Probe {
 public:
  explicit SamplerNotice(collector::SamplerChosen chosen) : chosen_(std::move(chosen)) {}

  Milliseconds poll(Instant /*now*/, AddedEvents& events) override {
    if (std::exchange(is_stored_, true)) return std::chrono::hours(1);
    events.add(Instant(), chosen_);
    // The kernel's samples are events of that provider too.
    if (chosen_.sampler == "kernel")
      events.add(Instant(), collector::ProviderEnabled{
                                {}, std::string(collector::KernelSample::stored_provider), 0, 5, ""});
    return std::chrono::hours(1);
  }

 private:
  collector::SamplerChosen chosen_;
  bool is_stored_ = false;
};

bool is_runtime_sampler(const Provider& provider) {
  return equals_ignoring_case(provider.name, collector::KernelSample::stored_provider);
}

std::optional<SamplerRefusal> open_kernel_sampler(ProbeSetup& setup) {
  Target& target = setup.target;
  auto opened = SampleRings::open(target.is_local ? std::optional(target.id) : std::nullopt);
  if (auto* const refusal = std::get_if<SamplerRefusal>(&opened)) return std::move(*refusal);
  std::unique_ptr<ProcessCode> code = ProcessCode::open(target.id);
  if (!code) return SamplerRefusal{false, "the process's files in /proc cannot be read; use sudo"};

  auto sampler = std::make_unique<KernelSampler>(target.id, std::get<0>(std::move(opened)), std::move(code));
  if (target.is_suspended) {
    add_providers(setup.session.providers, InlinedCalls::providers);
  } else if (sampler->code().has_managed_code()) {
    setup.probes.push_back(std::make_unique<EarlierMethods>(target, setup.patience, sampler->code()));
  }
  std::erase_if(setup.session.providers, is_runtime_sampler);
  add_providers(setup.session.providers, providers_for_names);
  Unwinder& unwinder = sampler->unwinder();
  setup.probes.push_back(std::move(sampler));
  open_waiting_probe(setup, [&unwinder](uint64_t instruction_pointer, uint64_t stack_pointer, Bytes stack) {
    ThreadState state{.ip = instruction_pointer, .stack = stack};
    state.registers[sp_register] = stack_pointer;
    return unwinder.unwind(state).addresses;
  });
  return std::nullopt;
}

void open_sampler(SamplerChoice choice, ProbeSetup& setup) {
  const std::vector<Provider>& providers = setup.session.providers;
  if (choice != SamplerChoice::kernel && std::none_of(providers.begin(), providers.end(), is_runtime_sampler))
    return;
  const std::optional<SamplerRefusal> refusal = choice == SamplerChoice::runtime
                                                    ? SamplerRefusal{true, "the runtime's was asked for"}
                                                    : open_kernel_sampler(setup);
  if (refusal && choice == SamplerChoice::kernel)
    throw InputError(fmt::format("the kernel cannot sample {}: {}", setup.target.label(), refusal->reason));
  if (refusal && !refusal->is_expected) {
    setup.notes.push_back(
        "the runtime takes the CPU samples, which costs more and is less exact. The kernel cannot, because " +
        refusal->reason);
  }
  setup.probes.push_back(std::make_unique<SamplerNotice>(
      collector::SamplerChosen{{}, refusal ? "runtime" : "kernel", refusal ? refusal->reason : ""}));
}

}  // namespace

ProbeOpener sampler_opener(SamplerChoice choice) {
  return [choice](ProbeSetup& setup) { open_sampler(choice, setup); };
}

}  // namespace pvanalyze::record

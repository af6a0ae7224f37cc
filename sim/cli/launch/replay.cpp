#include "sim/cli/launch/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/report/wording.h"
#include "sim/session/parameters.h"

namespace warpsim::cli {

std::vector<std::optional<Object>> captured_buffers(const Plan& plan, const exec::Memory& memory) {
  const isa::Signature& signature = plan.capture->kernels.front().signature;
  const std::vector<std::byte>& arguments = plan.capture->request.arguments;
  const std::vector<session::ParameterType> types = session::parameter_types(signature);
  std::vector<std::optional<Object>> buffers(signature.parameters.size());
  for (size_t number = 0; number < buffers.size(); ++number) {
    const isa::Parameter& parameter = signature.parameters[number];
    exec::Address address = 0;
    if (parameter.size != sizeof address || parameter.offset + sizeof address > arguments.size()) continue;
    std::memcpy(&address, &arguments[parameter.offset], sizeof address);
    const exec::Allocation* const allocation = memory.find(address);
    if (allocation == nullptr) continue;

    const session::Element* element = types[number].is_pointer ? types[number].element : nullptr;
    const auto expectation = std::ranges::find(plan.expectations, std::to_string(number), &Expectation::target);
    if (element == nullptr && expectation != plan.expectations.end()) element = expectation->data.layout.element;
    if (element == nullptr) element = &session::Element::named("u8");
    const uint64_t count = (allocation->address + allocation->size - address) / element->bytes;
    buffers[number] = {fmt::format("argument {}", number), {element, {count}}, address};
  }
  return buffers;
}

std::string against_original(const capture::Original& original, const exec::Memory& memory) {
  const auto wrong =
      std::ranges::count_if(original.results, [&](const capture::Digest& result) { return !holds(memory, result); });
  const std::string all = report::counted(original.results.size(), "allocation");
  std::string text = fmt::format("This replays launch {} of a run on {}", original.launch, original.gpu);
  if (original.cold_cycles)
    text += fmt::format(", which took {} with cold caches", report::counted(*original.cold_cycles, "cycle"));
  if (original.results.empty()) return text + ".";
  if (wrong == 0) return text + fmt::format(". The results are the original's, in the {} that it changed.", all);
  return text + fmt::format(
                    ". The results differ from the original's in {} of the {} that it changed, as they may if "
                    "they depend on the order of threads, the clock or the launch's shape.",
                    wrong, all);
}

}  // namespace warpsim::cli

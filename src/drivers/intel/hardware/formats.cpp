#include "drivers/intel/hardware/formats.h"

#include <algorithm>

namespace tepui::intel {

namespace {

constexpr HardwareFormat kFormats[] = {
#define HARDWARE_FORMAT(name, code, uses) {Format::name, code, uses},
#include "drivers/intel/hardware/formats.def"
#undef HARDWARE_FORMAT
};

constexpr auto kByFormat = [] {
    std::array<const HardwareFormat*, static_cast<size_t>(Format::Count)> table{};
    for (const HardwareFormat& entry : kFormats)
        table[static_cast<size_t>(entry.format)] = &entry;
    return table;
}();

} // namespace

const HardwareFormat* hardware_format(Format format) {
    return kByFormat[static_cast<size_t>(format)];
}

const HardwareFormat* format_with_code(uint32_t code) {
    const auto found = std::ranges::find(kFormats, code, &HardwareFormat::code);
    return found == std::end(kFormats) ? nullptr : found;
}

} // namespace tepui::intel

// tepui-info: prints each device with its capabilities and formats.

#include "device/device.h"
#include "util/bits.h"
#include "util/options.h"

#include <cctype>
#include <cstdio>
#include <sysexits.h>

namespace {

using namespace tepui;
using hal::Capabilities;

constexpr std::string_view kFeatureNames[] = {
#define FEATURE(name) #name,
#include "tepui/features.def"
#undef FEATURE
};

// By hal::FormatFeature.
constexpr const char* kFormatFeatureNames[] = {
    "sampled", "filtered", "color",  "blended",      "depth-stencil",
    "storage", "atomic",   "vertex", "texel-buffer", "storage-texel-buffer",
};

constexpr const char* kSampleCountNames[] = {"1", "2", "4", "8", "16"};

void print_flags(std::string_view label, uint64_t bits, std::span<const char* const> names) {
    std::printf("  %-30.*s", static_cast<int>(label.size()), label.data());
    for (const unsigned bit : SetBits(bits)) {
        if (bit < names.size())
            std::printf(" %s", names[bit]);
        else
            std::printf(" bit-%u", bit);
    }
    std::printf("\n");
}

// TextureLod is shown as texture-lod.
void print_features(const Capabilities& capabilities) {
    std::printf("  %-30s", "features");
    for (const unsigned bit : SetBits(capabilities.features.bits)) {
        for (const char& letter : kFeatureNames[bit]) {
            if (std::isupper(letter))
                std::putchar(&letter == kFeatureNames[bit].data() ? ' ' : '-');
            std::putchar(std::tolower(letter));
        }
    }
    std::printf("\n");
}

void print_limits(const Capabilities& capabilities) {
#define PRINT(limit) std::printf("  %-30s %.15g\n", #limit, static_cast<double>(capabilities.limit))
    PRINT(memory_size);
    PRINT(max_image_size);
    PRINT(max_image_size_3d);
    PRINT(max_image_layers);
    PRINT(max_texel_buffer_elements);
    PRINT(max_lod_bias);
    PRINT(max_anisotropy);
    PRINT(max_buffer_range);
    PRINT(buffer_alignment);
    PRINT(max_constants_size);
    PRINT(max_vertex_constants_size);
    PRINT(max_slots);
    PRINT(max_set_descriptors);
    PRINT(max_vertex_attributes);
    PRINT(max_varying_locations);
    PRINT(max_color_attachments);
    PRINT(max_point_size);
    PRINT(max_line_width);
    PRINT(subpixel_bits);
    PRINT(subtexel_bits);
    PRINT(max_shared_size);
    PRINT(max_workgroup_invocations);
    PRINT(max_workgroup_count);
    PRINT(subgroup_size);
#undef PRINT
}

void print_device(std::string_view driver, const hal::Device& device) {
    const Capabilities& capabilities = device.capabilities();
    std::printf("%s (TEPUI_DEVICE=%s)\n\nCapabilities\n", capabilities.name.c_str(),
                std::string(driver).c_str());
    print_features(capabilities);
    print_flags("sample_counts", capabilities.sample_counts, kSampleCountNames);
    print_limits(capabilities);
    std::printf("\nFormats\n");
    for (unsigned index = 1; index < static_cast<unsigned>(Format::Count); ++index) {
        const auto format = static_cast<Format>(index);
        if (const hal::FormatFeatures features = device.format_features(format); !features.empty())
            print_flags(describe(format).name, features.bits, kFormatFeatureNames);
    }
}

} // namespace

int main(int count, char** arguments) {
    if (count > 1) {
        const bool asked = arguments[1] == std::string_view("--help");
        std::fputs("Usage: tepui-info\nPrints Tepui's devices, with their capabilities and formats.\n",
                   asked ? stdout : stderr);
        return asked ? EX_OK : EX_USAGE;
    }
    const std::vector<device::Adapter> adapters = device::list_adapters();
    std::printf("Tepui %s, with %u threads\n", TEPUI_VERSION, thread_count());
    for (const device::Adapter& adapter : adapters) {
        if (const Ref<hal::Device> opened = adapter.open()) {
            std::printf("\n");
            print_device(adapter.driver, *opened);
        }
    }
    return adapters.empty() ? EX_UNAVAILABLE : EX_OK;
}

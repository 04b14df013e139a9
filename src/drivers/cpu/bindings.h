#pragma once

#include "tepui/capabilities.h"
#include "tepui/resources.h"

// What generated code reads to find a draw's resources. None of it changes while a routine runs.
namespace tepui::cpu {

struct SamplerData;
struct ViewData;

struct BufferDescriptor {
    uint8_t* data;
    uint64_t size; // below 2 GiB
};

struct ImageDescriptor {
    const ViewData* view;
    const SamplerData* sampler;
};

// Zeros are an empty buffer or a null view.
union Descriptor {
    BufferDescriptor buffer;
    ImageDescriptor image;
};

// The slots of each ir::ResourceKind, then the sets, then the records between geometry stages.
constexpr unsigned kSlotTables = 5;
constexpr unsigned kRecordTable = kSlotTables + hal::kMaxSets;
constexpr unsigned kTables = kRecordTable + 1;

struct Bindings {
    const uint8_t* constants; // at least as many bytes as ShaderEnvironment::constants_size
    std::array<const Descriptor*, kTables> tables;
};

// Where the first element of a resource's array is.
struct DescriptorIndex {
    uint32_t table = 0;
    uint32_t element = 0;

    bool operator==(const DescriptorIndex&) const = default;
};

struct DescriptorRange {
    DescriptorIndex first;
    uint32_t count = 1;

    bool operator==(const DescriptorRange&) const = default;
};

// A class is an interned number for all that generated code depends on in a view or a sampler.
constexpr uint32_t kNullClass = 0;
constexpr uint32_t kUnknownClass = ~0u; // not known until the code runs

struct ImageClasses {
    uint32_t view = kNullClass;
    uint32_t sampler = kNullClass;

    bool operator==(const ImageClasses&) const = default;
};

} // namespace tepui::cpu

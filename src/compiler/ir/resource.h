#pragma once

#include <cstdint>

// What the IR and the driver interface both say of resources.
namespace tepui::ir {

enum class Dim : uint8_t { D1, D2, D3, Cube, Rect, Buffer, Subpass };

// What a `resource` names. Each has a table of slots of its own; in slots, a Texture includes its sampler.
enum class ResourceKind : uint8_t { UniformBuffer, StorageBuffer, Texture, Sampler, Image };

} // namespace tepui::ir

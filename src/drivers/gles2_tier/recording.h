#pragma once

#include "drivers/gles2_tier/renderer.h"

#include <variant>

namespace tepui::gles2_tier {

struct VertexSource {
    Format format = Format::Undefined;
    uint32_t offset = 0;
    hal::VertexBuffer buffer;
};

// A draw as it was asked for.
struct DrawRequest {
    hal::Draw draw;
    hal::IndexBuffer indices;
    std::array<VertexSource, hal::kMaxVertexAttributes> sources; // by location
};

namespace command {

// With all its state, whose constants lie in Recording::bytes.
struct Draw {
    State state;
    size_t constants_offset = 0, constants_size = 0;
    DrawRequest request;
};
struct EndPass {
    hal::AttachmentMask discarded;
};
struct Split {}; // a barrier inside a pass
struct CopyBuffer {
    hal::BufferRange to, from;
};
// Repeats bytes of Recording::bytes.
struct FillBuffer {
    hal::BufferRange to;
    size_t pattern_offset = 0, pattern_size = 0;
};
struct CopyImage {
    hal::ImageRegion to, from;
};
struct CopyTexels {
    hal::ImageRegion image;
    hal::BufferTexels buffer;
    Access image_access;
};
struct ClearImage {
    hal::ImageRegion region;
    hal::ClearValue value;
};

} // namespace command

using Command = std::variant<hal::PassDesc, hal::Clear, command::Draw, command::EndPass, command::Split,
                             command::CopyBuffer, command::FillBuffer, command::CopyImage,
                             command::CopyTexels, command::ClearImage>;

struct Recording {
    std::vector<Command> commands;
    std::vector<uint8_t> bytes;
};

} // namespace tepui::gles2_tier

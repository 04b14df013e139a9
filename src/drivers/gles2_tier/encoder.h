#pragma once

#include "drivers/gles2_tier/recording.h"

namespace tepui::gles2_tier {

class Encoder final : public hal::Encoder {
public:
    const Recording& recording() const { return recording_; }

    void reset() override;
    bool wants_submit() const override;

    void bind_program(hal::BindPoint, hal::Program* program) override;
    void set_constants(hal::BindPoint, uint32_t offset, std::span<const uint8_t> bytes) override;
    void set_slots(hal::BindPoint, ir::ResourceKind kind, uint32_t first,
                   std::span<const hal::Descriptor> descriptors) override;
    void bind_set(hal::BindPoint, uint32_t, const hal::BufferRange&) override {}

    void set_vertex_layout(const hal::VertexLayout& layout) override { layout_ = layout; }
    void set_vertex_buffers(uint32_t first, std::span<const hal::VertexBuffer> buffers) override;
    void set_index_buffer(const hal::IndexBuffer& buffer) override { next_.request.indices = buffer; }
    void set_viewport(const hal::Viewport& viewport, uint32_t) override { next_.state.viewport = viewport; }
    void set_scissor(const hal::Rect& scissor, uint32_t) override { next_.state.scissor = scissor; }
    void set_raster(const hal::RasterState& state) override { next_.state.raster = state; }
    void set_multisample(const hal::MultisampleState&) override {}
    void set_depth_stencil(const hal::DepthStencilState& state) override {
        next_.state.depth_stencil = state;
    }
    void set_blend(const hal::BlendState& state) override;

    void begin_pass(const hal::PassDesc& pass) override { add(pass); }
    void clear(const hal::Clear& clear) override { add(clear); }
    void draw(const hal::Draw& draw) override;
    void end_pass(hal::AttachmentMask discarded) override { add(command::EndPass{discarded}); }
    void barrier(const hal::Barrier&) override { add(command::Split{}); }

    void copy_buffer(const hal::BufferRange& to, const hal::BufferRange& from) override {
        add(command::CopyBuffer{to, from});
    }
    void write_buffer(const hal::BufferRange& to, std::span<const uint8_t> bytes) override {
        add(command::FillBuffer{to, keep(bytes), bytes.size()});
    }
    void fill_buffer(const hal::BufferRange& to, uint32_t word) override {
        write_buffer(to, {reinterpret_cast<const uint8_t*>(&word), sizeof(word)});
    }
    void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) override {
        add(command::CopyImage{to, from});
    }
    void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) override {
        add(command::CopyTexels{to, from, Access::Write});
    }
    void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) override {
        add(command::CopyTexels{from, to, Access::Read});
    }
    void clear_image(const hal::ImageRegion& region, const hal::ClearValue& value) override {
        add(command::ClearImage{region, value});
    }

    void reset_queries(hal::QueryPool*, uint32_t, uint32_t) override {}
    void copy_query_results(hal::QueryPool*, uint32_t, uint32_t, const hal::BufferRange&, uint64_t, uint32_t,
                            bool) override {}

private:
    template <typename Kind>
    void add(const Kind& command) {
        recording_.commands.emplace_back(command);
    }
    // Returns their offset in the recording.
    size_t keep(std::span<const uint8_t> bytes);

    Recording recording_;
    command::Draw next_;
    hal::VertexLayout layout_;
    std::array<hal::VertexBuffer, hal::kMaxVertexBuffers> buffers_;
    std::vector<uint8_t> constants_;
    bool constants_changed_ = true;
};

} // namespace tepui::gles2_tier

#pragma once

#include "drivers/vulkan_tier/device.h"

namespace tepui::vulkan_tier {

class Program;

// What has changed since a driver last looked.
enum class Dirty : uint8_t {
    Pass,
    VertexLayout,
    VertexBuffers,
    IndexBuffer,
    Tessellation,
    Viewports,
    Scissors,
    Raster,
    Multisample,
    DepthStencil,
    Blend,
    Predicate,
    Counting, // State::pauses_queries or State::is_internal
};
enum class DirtyBinding : uint8_t { Program, Constants, Slots, Sets };

struct State {
    hal::VertexLayout vertex_layout;
    std::array<hal::VertexBuffer, hal::kMaxVertexBuffers> vertex_buffers;
    hal::IndexBuffer index_buffer;
    hal::TessellationState tessellation;
    std::array<hal::Viewport, hal::kMaxViewports> viewports;
    std::array<hal::Rect, hal::kMaxViewports> scissors;
    hal::RasterState raster;
    hal::MultisampleState multisample;
    hal::DepthStencilState depth_stencil;
    hal::BlendState blend;
    hal::Predicate predicate;
    bool pauses_queries = false;
    bool is_internal = false; // the work is a clear or a transfer, which is neither counted nor captured
};

struct Bindings {
    static constexpr unsigned kKinds = static_cast<unsigned>(ir::ResourceKind::Image) + 1;

    Program* program = nullptr;
    std::vector<uint8_t> constants;
    std::array<std::array<hal::Descriptor, hal::kMaxSlots>, kKinds> slots; // by ir::ResourceKind
    std::array<hal::BufferRange, hal::kMaxSets> sets;
    Flags<DirtyBinding> dirty = Flags<DirtyBinding>::all();
};

// Keeps the state, owns a recording's memory, and turns load operations, clears, resolves and transfers into
// draws and dispatches. So to a barrier, the Transfer stage is Fragment and Compute.
//
// A driver adds draws, dispatches, barriers, capture and the queries' begin and end. It writes what is dirty,
// and clears those bits. A tiler overrides the passes, and a GPU with a blitter the transfers that it can do.
class Encoder : public hal::Encoder {
public:
    void reset() override;
    bool wants_submit() const override;

    void bind_program(hal::BindPoint point, hal::Program* program) final;
    void set_constants(hal::BindPoint point, uint32_t offset, std::span<const uint8_t> bytes) final;
    void set_slots(hal::BindPoint point, ir::ResourceKind kind, uint32_t first,
                   std::span<const hal::Descriptor> descriptors) final;
    void bind_set(hal::BindPoint point, uint32_t index, const hal::BufferRange& set) final;

    void set_vertex_layout(const hal::VertexLayout& layout) final {
        update(state.vertex_layout, layout, Dirty::VertexLayout);
    }
    void set_vertex_buffers(uint32_t first, std::span<const hal::VertexBuffer> buffers) final;
    void set_index_buffer(const hal::IndexBuffer& buffer) final {
        update(state.index_buffer, buffer, Dirty::IndexBuffer);
    }
    void set_tessellation(const hal::TessellationState& value) final {
        update(state.tessellation, value, Dirty::Tessellation);
    }
    void set_viewport(const hal::Viewport& viewport, uint32_t index) final {
        update(state.viewports[index], viewport, Dirty::Viewports);
    }
    void set_scissor(const hal::Rect& scissor, uint32_t index) final {
        update(state.scissors[index], scissor, Dirty::Scissors);
    }
    void set_raster(const hal::RasterState& value) final { update(state.raster, value, Dirty::Raster); }
    void set_multisample(const hal::MultisampleState& value) final {
        update(state.multisample, value, Dirty::Multisample);
    }
    void set_depth_stencil(const hal::DepthStencilState& value) final {
        update(state.depth_stencil, value, Dirty::DepthStencil);
    }
    void set_blend(const hal::BlendState& value) final { update(state.blend, value, Dirty::Blend); }
    void set_predicate(const hal::Predicate& predicate) final;
    void pause_queries(bool paused) final { update(state.pauses_queries, paused, Dirty::Counting); }

    void begin_pass(const hal::PassDesc& desc) override;
    void clear(const hal::Clear& clear) override;
    void end_pass(hal::AttachmentMask discarded) override;

    void copy_buffer(const hal::BufferRange& to, const hal::BufferRange& from) override;
    void write_buffer(const hal::BufferRange& to, std::span<const uint8_t> bytes) override;
    void fill_buffer(const hal::BufferRange& to, uint32_t word) override;
    void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) override;
    void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) override;
    void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) override;
    void clear_image(const hal::ImageRegion& region, const hal::ClearValue& value) override;
    void reset_queries(hal::QueryPool* pool, uint32_t first, uint32_t count) override;
    void copy_query_results(hal::QueryPool* pool, uint32_t first, uint32_t count, const hal::BufferRange& to,
                            uint64_t stride, uint32_t word_size, bool with_availability) override;

    // Ends the recording, the first time. False if it is empty.
    virtual bool close() = 0;
    // Gives the kernel the recording, which starts after all earlier ones have ended, and signals the sync
    // object. Returns errno or 0.
    virtual int submit(uint32_t sync_object, const Gpu::Residents& residents) = 0;

    // Memory that lasts as long as the recording. The alignment is a power of two.
    struct Upload {
        uint8_t* data;
        uint64_t address;
    };
    Upload upload(uint32_t size, uint32_t alignment);
    void keep(Ref<RefCounted> object) { kept_.push_back(std::move(object)); }

protected:
    explicit Encoder(Device& owner) : device(&owner) {}

    Bindings& bindings(hal::BindPoint point) { return bindings_[static_cast<size_t>(point)]; }
    // As upload().
    hal::BufferRange allocate(uint32_t size, uint32_t alignment);
    // What the bound program reads. The table has Device::descriptor_size() bytes for each of its slots.
    hal::BufferRange upload_constants(hal::BindPoint point);
    uint64_t upload_slots(hal::BindPoint point);

    const Ref<Device> device;
    State state;
    hal::PassDesc pass; // the last one begun
    Flags<Dirty> dirty = Flags<Dirty>::all();

private:
    class InternalWork;

    template <typename Value>
    void update(Value& current, const Value& value, Dirty which) {
        if (current == value)
            return;
        current = value;
        dirty.set(which);
    }

    std::array<Bindings, 2> bindings_;
    meta::KeepAlive kept_;
    uint64_t kept_bytes_ = 0;
    Ref<Memory> uploads_;
    uint32_t uploaded_ = 0;
};

} // namespace tepui::vulkan_tier

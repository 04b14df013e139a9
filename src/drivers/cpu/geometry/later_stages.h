#pragma once

#include "drivers/cpu/geometry/setup.h"

// The stages between the vertex shader and rasterisation.
namespace tepui::cpu {

// Takes primitives in order, as the records of their vertices, and hands on what its shaders make of them.
class PrimitiveStage {
public:
    virtual ~PrimitiveStage() = default;

    virtual uint32_t input_vertices() const = 0;
    // The records need only last for the call.
    virtual void add(std::span<const uint8_t* const> records, uint32_t primitive_id) = 0;
    virtual void finish() = 0;
};

// The last of them delivers through `batch`.
std::unique_ptr<PrimitiveStage> make_geometry_stage(Chunk& chunk, const PassItem& item,
                                                    PrimitiveBatch& batch);
std::unique_ptr<PrimitiveStage> make_tessellation_stage(Chunk& chunk, const PassItem& item,
                                                        PrimitiveBatch& batch);

// Memory for records or vertices, which only grows and is not kept when it does.
class StageBuffer {
public:
    uint8_t* reserve(size_t bytes) {
        if (bytes >= size_) {
            data_ = std::make_unique_for_overwrite<uint8_t[]>(bytes + kMemorySlack);
            size_ = bytes + 1;
        }
        return data_.get();
    }

private:
    std::unique_ptr<uint8_t[]> data_;
    size_t size_ = 0;
};

// A draw's resources, with the buffers of kRecordSet.
struct StageBindings : Bindings {
    explicit StageBindings(const Bindings& draw) : Bindings(draw) { tables[kRecordTable] = records.data(); }
    StageBindings(const StageBindings&) = delete;

    std::array<Descriptor, 2> records{}; // by RecordBuffer
};

} // namespace tepui::cpu

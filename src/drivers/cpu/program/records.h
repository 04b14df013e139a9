#pragma once

#include "drivers/cpu/geometry/vertex_format.h"

// The tessellation and geometry stages index their inputs by vertex, so they read them from buffers of
// records.
namespace tepui::cpu {

// In place of a set's number. Its bindings are these two.
constexpr uint32_t kRecordSet = ir::kSlotSet - 1;
enum RecordBuffer : uint8_t { kInputRecords, kOutputRecords };

// A buffer holds the patch's own record, if there is one, and then those of the vertices.
struct Records {
    RecordLayout patch;
    RecordLayout vertex;

    // Makes room for the variables of a mode that the shader uses.
    void add(ir::Shader& shader, ir::Mode mode);

    uint32_t patch_bytes() const { return patch.size() * sizeof(Float4); }
    uint32_t vertex_bytes() const { return vertex.size() * sizeof(Float4); }
    uint32_t bytes(uint32_t vertices) const { return patch_bytes() + vertices * vertex_bytes(); }
};

// Turns the shader's accesses to its inputs, or to a control shader's outputs, into accesses to that buffer.
// A geometry shader's primitive starts at the record that VertexIndex names.
void lower_to_records(ir::Shader& shader, ir::Mode mode, const Records& records);

// Makes a control shader, once its inputs and outputs are lowered, a compute shader with one workgroup for
// the patch. Along x, the workgroup's id is the patch's, and the count of workgroups is its size.
void control_to_compute(ir::Shader& shader);

} // namespace tepui::cpu

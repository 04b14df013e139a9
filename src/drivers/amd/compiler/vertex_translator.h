#pragma once

#include "drivers/amd/compiler/translator.h"

namespace tepui::amd {

// Runs a vertex shader, as the hardware's vertex stage or as the first half of its geometry stage.
class VertexTranslator : public Translator {
protected:
    // The vector registers of a vertex.
    enum VertexArgument : unsigned { VertexId = 0, PrimitiveId = 2, InstanceId = 3, VertexArgumentCount };

    VertexTranslator(const vulkan_tier::LinkedProgram& linked, unsigned first_vertex_argument)
        : Translator(linked, ir::Stage::Vertex), first_vertex_argument_(first_vertex_argument) {}

    Value vertex_argument(VertexArgument which) const { return argument(first_vertex_argument_ + which); }
    void shade_vertex(const AttributeKey& key);

    Value load_input(const ir::Immediates& input) override;
    Value system_value(ir::Builtin builtin) override;

private:
    Value element_index(const AttributeKey& key, unsigned location, size_t input);
    Value fetch_by_bytes(Value descriptor, Value index, const FormatInfo& info);
    Value decode_channel(Value bits, const Channel& channel);

    const unsigned first_vertex_argument_;
    std::array<Value, hal::kMaxVertexAttributes> attributes_{};
};

} // namespace tepui::amd

#pragma once

#include "compiler/ir/rewrite.h"
#include "drivers/v3d/compiler/compile.h"

#include <map>

// What is done to a variant's IR before it is translated.
namespace tepui::v3d {

// A vertex shader then stores to rows, which are its locations. A fragment shader's inputs have their number
// in the order of reading as location. Its colours have their target, and those of one sample kTargets times
// one more than its number added. Besides the sample mask and the depth, it may store here:
constexpr uint32_t kCoverageAlphaLocation = ir::builtin_location(ir::Builtin::FragColor);
// The constants at and above this offset are Variant::uniforms.
constexpr uint32_t kDriverUniforms = 1 << 24;

struct Variant {
    Variant(const Compiler& compiler, ir::Stage stage);

    ir::Value uniform(const Uniform& which);
    ir::Value load_input(uint32_t location, uint8_t component = 0);
    void store_output(uint32_t location, uint8_t component, ir::Value value);

    // Removes the shader's stores, and puts the builder at its end.
    void take_outputs();
    // Null if it was not stored.
    ir::Value output(uint32_t location, uint8_t component = 0) const;
    ir::Value output_or_zero(uint32_t location, uint8_t component = 0);

    const Compiler& program;
    const std::unique_ptr<ir::Shader> shader;
    ir::Builder b;
    std::vector<Uniform> uniforms;
    Kernel kernel; // the facts that lowering has found
    bool is_indirect = false;
    bool is_multisampled = false;
    std::array<TargetKey, kTargets> targets;
    std::vector<ir::Interpolation> interpolations; // of each input that a fragment thread is given
    std::vector<bool> at_centroid;

private:
    std::map<std::pair<uint32_t, uint8_t>, ir::Value> outputs_;
};

void lower_images(Variant& variant, const ImageKeys& keys);
void lower_vertex(Variant& variant, const VertexKey& key, bool is_for_binner);
// After the last optimisation: finds the rows of the inputs, and stores each output as early as it can be.
void place_rows(Variant& variant);
void lower_fragment(Variant& variant, const FragmentKey& key);
void write_color(Variant& variant, const FragmentKey& key, unsigned target,
                 const std::array<ir::Value, 4>& color);

// A channel's value as its field's bits, with a signed one's sign in all those above; and back.
ir::Value to_field(ir::Builder& b, ir::Value value, const Channel& channel);
ir::Value from_field(ir::Builder& b, ir::Value field, const Channel& channel);

} // namespace tepui::v3d

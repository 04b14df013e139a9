#include "tools/compile_routine.h"

#include "drivers/cpu/shader/compute.h"

namespace tepui::tools {

namespace {

using namespace cpu;
using simd::Load;
using simd::Value;

constexpr uint32_t kConstantsSize = 1 << 17;

struct Environment final : ShaderEnvironment {
    DescriptorIndex locate(ir::ResourceKind kind, uint32_t set, uint32_t binding) const override {
        return {set == ir::kSlotSet ? static_cast<uint32_t>(kind) : kSlotTables + set % hal::kMaxSets,
                binding};
    }
    ImageClasses classes(const DescriptorRange&) const override { return {kUnknownClass, kUnknownClass}; }
};

// For each vector of invocations, it holds their mask and then each component of each location.
struct Batch {
    const Bindings* bindings;
    uint8_t* first;
    uint8_t* end;
};

class BareStage final : public StageInterface {
public:
    explicit BareStage(simd::Builder& b) : b_(b) {}

    void emit(const ir::Shader& shader, const Environment& environment) {
        const auto member = [&](int64_t offset) {
            return b_.load_scalar({b_.argument(), offset}, sizeof(void*), Load::Invariant);
        };
        const simd::Variable next = b_.variable(member(offsetof(Batch, first)));
        b_.do_while([&] {
            vectors_ = b_.get(next);
            const Value active = b_.sign_mask(b_.load(vectors_, Load::Ordered));
            const Value live =
                translate_shader(b_, shader, environment, *this, member(offsetof(Batch, bindings)), active);
            b_.store(vectors_, b_.mask_to_vector(live));
            b_.set(next, b_.s_add(vectors_, b_.scalar(bytes_)));
            return b_.s_ult(b_.get(next), member(offsetof(Batch, end)));
        });
    }

    Value load_input(const ir::Immediates& imm) override {
        return b_.load(place(imm.location, imm.component), Load::Ordered);
    }
    Value load_attachment(const ir::Immediates& imm) override { return load_input(imm); }
    Value load_system_value(ir::Builtin builtin, unsigned component) override {
        return b_.load(place(ir::builtin_location(builtin), component), Load::Ordered);
    }
    void store_output(const ir::Immediates& imm, Value value) override {
        b_.store(place(imm.location, imm.component),
                 b_.type(value) == simd::Type::Mask ? b_.mask_to_vector(value) : value);
    }

private:
    simd::Address place(int64_t location, unsigned component) {
        const int64_t vector_bytes = b_.lanes() * sizeof(float);
        const int64_t offset = (1 + location * ir::kMaxComponents + component) * vector_bytes;
        bytes_ = std::max(bytes_, offset + vector_bytes);
        return {vectors_, offset};
    }

    simd::Builder& b_;
    Value vectors_;
    int64_t bytes_ = simd::kMaxLanes * sizeof(float);
};

} // namespace

void build_bare_routine(simd::Builder& b, const ir::Shader& shader) {
    Environment environment;
    environment.constants_size = kConstantsSize;
    if (shader.stage == ir::Stage::Compute)
        build_compute_routine(b, shader, environment);
    else
        BareStage(b).emit(shader, environment);
}

} // namespace tepui::tools

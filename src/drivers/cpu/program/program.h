#pragma once

#include "drivers/cpu/fragment/fragment_routine.h"
#include "drivers/cpu/program/captures.h"
#include "drivers/cpu/program/records.h"
#include "drivers/cpu/program/variant.h"
#include "tepui/program.h"

namespace tepui::cpu {

constexpr uint32_t kMaxGeometryInvocations = 32;

class Program;

// A shader's code for one key and one set of image classes. Its program outlives the commands that name it.
class Variant : public RefCounted {
public:
    const Program& program;
    const std::vector<ImageClasses> classes; // of its ImageList

protected:
    Variant(const Program& owner, std::span<const ImageClasses> image_classes)
        : program(owner), classes(image_classes.begin(), image_classes.end()) {}
};

// Of all the stages before rasterisation.
class VertexVariant final : public Variant {
public:
    VertexVariant(const Program& owner, const VertexKey& state, std::span<const ImageClasses> image_classes)
        : Variant(owner, image_classes), key(state) {}

    // The vertex shader's, and a later stage's.
    const Routine& routine(VertexPart part) const;
    const Routine& routine(ir::Stage stage) const;

    const VertexKey key;

private:
    std::array<LazyRoutine, 3> routines_;
    std::array<LazyRoutine, 3> later_routines_;
};

class FragmentVariant final : public Variant {
public:
    FragmentVariant(const Program& owner, const FragmentKey& state,
                    std::span<const ImageClasses> image_classes);

    const Routine& routine(Batch batch) const;

    const FragmentKey key;
    // Attachments, a bit each, that it reads or writes; that it writes; and that it replaces wherever it
    // runs.
    uint16_t used = 0;
    uint16_t written = 0;
    uint16_t replaced = 0;
    // Whether a fragment farther than the stored depth has no effect; whether a covered pixel ends up no
    // farther than its fragment; and whether a pixel may end up farther than it was.
    bool skips_hidden = false;
    bool occludes = false;
    bool may_recede = false;

private:
    std::array<LazyRoutine, 2> routines_;
};

struct ComputeKey {
    uint8_t abreast = 1; // the workgroups that share a vector
};

class ComputeVariant final : public Variant {
public:
    ComputeVariant(const Program& owner, const ComputeKey& state, std::span<const ImageClasses> image_classes)
        : Variant(owner, image_classes), key(state) {}

    const Routine& routine() const;

    const ComputeKey key;

private:
    LazyRoutine routine_;
};

// The views and samplers that a variant is specialised for. A range of several has the classes that all of
// them share.
using ImageList = std::vector<DescriptorRange>;

struct ProgramStage {
    std::unique_ptr<ir::Shader> shader; // lowered; null if the program has no such stage
    compiler::ShaderUsage usage;
    unsigned lanes = vector_lanes(); // the stages before rasterisation keep this
    VertexFormat outputs;            // of the vertex, evaluation and geometry stages
};

class Program final : public hal::Program {
public:
    static constexpr uint32_t kMaxConstantsSize = 128 << 10;

    explicit Program(hal::ProgramDesc desc);

    std::vector<hal::Listing> listings() override;
    DescriptorIndex locate(ir::ResourceKind kind, uint32_t set, uint32_t binding) const;

    bool has_later_stages() const { return last_stage_ != &vertex; }
    // Of what is rasterised.
    const VertexFormat& vertex_format() const { return last_stage_->outputs; }

    const uint32_t number; // to tell routines apart in profiles
    ProgramStage vertex;
    ProgramStage control;
    ProgramStage evaluation;
    ProgramStage geometry;
    ProgramStage fragment;
    ProgramStage compute;
    ImageList vertex_images;
    ImageList fragment_images;
    ImageList compute_images;

    // The inputs of the control, evaluation and geometry stages.
    Records control_records;
    Records patch_records;
    Records primitive_records;
    // What the later stages make, if there are any: its topology, the streams, and a guess at how many
    // primitives come of each that is drawn.
    hal::Topology output_topology = hal::Topology::Points;
    uint8_t streams = 0;
    uint32_t amplification = 1;
    CapturePlan captures;
    FragmentEffects fragment_effects;
    bool positions_first = false;
    uint8_t most_abreast = 1;
    bool tells_draws_apart =
        false;               // it could draw two draws otherwise than one that has the vertices of both
    uint32_t attributes = 0; // a bit for each location that is read
    uint32_t constants_size = 0;
    std::array<uint32_t, kSlotTables> slot_counts{};

    VariantCache<VertexVariant> vertex_variants;
    VariantCache<FragmentVariant> fragment_variants;
    VariantCache<ComputeVariant> compute_variants;

private:
    void connect_later_stages();
    void describe_output();
    void lower(std::span<ProgramStage* const, ir::kStageCount> stages);
    void describe_resources(ProgramStage& stage, uint32_t declared_size, ImageList& images);

    ProgramStage* last_stage_ = &vertex;
    uint8_t changing_sets_;

    std::array<std::vector<uint32_t>, hal::kMaxSets> set_layouts_;
};

} // namespace tepui::cpu

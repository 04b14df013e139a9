// A fragment shader's varyings, and its accesses to the tile buffer.

#include "virtual_gpu/v3d/fragment_thread.h"

#include "drivers/v3d/hardware/formats.h"
#include "util/bits.h"
#include "util/half.h"

#include <algorithm>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr unsigned kTargetCodes = 8;

uint32_t bits_of(float value) {
    return std::bit_cast<uint32_t>(value);
}

hal::StencilFace face_of(const StencilMode& mode) {
    // Only the first two are in another order than the interface's.
    const auto op = [](StencilAction action) {
        return static_cast<hal::StencilOp>(static_cast<uint32_t>(action) ^ (action <= StencilAction::Keep));
    };
    return {static_cast<hal::CompareOp>(mode.comparison),
            op(mode.fail),
            op(mode.depth_fail),
            op(mode.pass),
            static_cast<uint8_t>(mode.reference),
            static_cast<uint8_t>(mode.compare_mask),
            static_cast<uint8_t>(mode.write_mask)};
}

hal::BlendEquation equation_of(BlendOperation operation, BlendWeight source, BlendWeight destination) {
    return {static_cast<hal::BlendOp>(operation), static_cast<hal::BlendFactor>(source),
            static_cast<hal::BlendFactor>(destination)};
}

bool takes_constant(const BlendMode& mode) {
    return std::ranges::any_of(
        std::array{mode.color_source, mode.color_destination, mode.alpha_source, mode.alpha_destination},
        [](BlendWeight weight) {
            return weight >= BlendWeight::ConstantColor && weight <= BlendWeight::OneMinusConstantAlpha;
        });
}

class FragmentThread final : public Thread {
public:
    FragmentThread(Machine& gpu, const BinnedDraw& draw, PixelOperations& operations,
                   const std::array<Pixel, kLanes>& pixels)
        : Thread(gpu, draw.shaders->fragment), draw_(draw), record_(draw.shaders->record),
          operations_(operations), pixels_(pixels) {
        for (unsigned lane = 0; lane < kLanes && pixels[lane].primitive; ++lane) {
            const Pixel& pixel = pixels[lane];
            busy_lanes_ |= 1 << lane;
            coverage[lane] = pixel.coverage;
            if (record_.reads_center_w)
                registers[kCenterWRegister][lane] = bits_of(1 / pixel.center.inverse_w);
            registers[kCentroidWRegister][lane] = bits_of(1 / pixel.centroid.inverse_w);
            registers[kDepthRegister][lane] = bits_of(static_cast<float>(pixel.center.z));
        }
        const uint32_t corners = pixels[0].primitive->count;
        implicit_varyings_ = record_.has_no_implicit_varyings ? 0 : 3 - corners;
    }

private:
    // A colour that is being read or written, a word at a time.
    struct ColorAccess {
        unsigned target, words, samples;
        bool has_halves, is_per_pixel;
        unsigned done = 0;
    };

    template <typename Function>
    Lanes each_pixel(Function function) const {
        Lanes result = in_all_lanes(kPoison);
        for (unsigned lane : SetBits(busy_lanes_))
            result[lane] = std::bit_cast<uint32_t>(function(pixels_[lane]));
        return result;
    }

    Lanes execute_for_stage(Opcode opcode, const Lanes& a, const Lanes& b) override {
        switch (opcode) {
        case Opcode::FloatX:
            return each_pixel([](const Pixel& at) { return static_cast<float>(at.x + at.position.x); });
        case Opcode::FloatY:
            return each_pixel([](const Pixel& at) { return static_cast<float>(at.y + at.position.y); });
        case Opcode::PixelX: return each_pixel([](const Pixel& at) { return at.x; });
        case Opcode::PixelY: return each_pixel([](const Pixel& at) { return at.y; });
        case Opcode::IsBackFace: return each_pixel([](const Pixel& at) { return uint32_t{at.is_back}; });
        case Opcode::SampleIndex: return each_pixel([](const Pixel& at) { return at.sample; });
        case Opcode::Coverage:
        case Opcode::SetCoverage:
            if (has_written_depth_)
                fault("a shader uses its coverage after writing its depth");
            return {};
        default: return Thread::execute_for_stage(opcode, a, b);
        }
    }

    unsigned varying_count() const {
        return record_.first_varying_is_primitive + implicit_varyings_ + record_.varyings;
    }

    Varying read_varying() override {
        if (varyings_read_ == varying_count())
            fault("a shader reads more than its %u varyings", varyings_read_);
        unsigned index = varyings_read_++;
        if (record_.first_varying_is_primitive && index-- == 0)
            return {{}, each_pixel([](const Pixel& at) { return at.primitive->id; })};
        if (index >= implicit_varyings_)
            return interpolate(index - implicit_varyings_);
        // A point's t grows towards smaller y.
        return {each_pixel([&](const Pixel& at) {
                    const auto [s, t] = at.center.point_coord;
                    return (index == 0 ? s : 1 - t) * at.center.inverse_w;
                }),
                {}};
    }

    Varying interpolate(unsigned index) const {
        const unsigned row = kVertexRows + record_.has_point_size + index;
        const Lanes constant =
            each_pixel([&](const Pixel& at) { return draw_.shaded[at.primitive->provoking][row]; });
        if (DrawState::given(draw_.state.flat, "FlatVaryings")[index])
            return {{}, constant};
        const bool is_linear = DrawState::given(draw_.state.linear, "LinearVaryings")[index];
        const bool is_centroid = DrawState::given(draw_.state.centroid, "CentroidVaryings")[index];
        return {each_pixel([&](const Pixel& at) {
                    const auto value_at = [&](uint32_t vertex) {
                        return std::bit_cast<float>(draw_.shaded[vertex][row]);
                    };
                    const Fragment& place = is_centroid ? at.centroid : at.center;
                    const double base = value_at(at.primitive->provoking);
                    double sum = 0;
                    for (unsigned corner = 0; corner < at.primitive->count; ++corner) {
                        const double value = value_at(at.primitive->vertices[corner]);
                        sum += value == base ? 0
                                             : (is_linear ? place.linear_weights : place.weights)[corner] *
                                                   (value - base);
                    }
                    return static_cast<float>(is_linear ? sum : sum * place.inverse_w);
                }),
                constant};
    }

    // Starts the next access, unless one is under way. Returns it if it is to the depth.
    std::optional<DepthAccess> continue_access(std::optional<uint32_t> accesses) {
        if (!(record_.locks_tile_at_first_switch ? has_switched() : is_past_last_switch() && has_switched()))
            fault("a shader reaches the tile buffer before the switch that locks it");
        if (color_ && accesses)
            fault("a shader starts an access to the tile buffer in the middle of another");
        if (color_)
            return {};
        const uint32_t word = accesses.value_or(accesses_);
        accesses_ = word >> DepthAccess::kBits | ~(UINT32_MAX >> DepthAccess::kBits);
        const auto byte = static_cast<uint8_t>(word);
        const BitLayout* layout = find_layout(kTileAccesses, {&byte, 1});
        if (!layout)
            fault("the access 0x%02x to the tile buffer is unknown", byte);
        machine.usage.note(*layout, &byte);
        const Packet access{*layout, &byte};
        if (const auto words = access.as<WordColorAccess>())
            begin_color(*words, false);
        else if (const auto halves = access.as<HalfColorAccess>())
            begin_color(*halves, true);
        return access.as<DepthAccess>();
    }

    template <typename Access>
    void begin_color(const Access& access, bool has_halves) {
        const unsigned target = kTargetCodes - 1 - access.target;
        if (target >= operations_.tile.mode.targets)
            fault("a shader reaches render target %u, which its frame lacks", target);
        color_ = {target, access.words, access.is_per_pixel ? 1 : kSamples, has_halves, access.is_per_pixel};
        if (!access.is_per_pixel && operations_.tile.samples == 1)
            fault("a shader reaches each sample of a frame that has one");
    }

    void advance_color() {
        if (++color_->done == color_->words * color_->samples)
            color_.reset();
    }

    Lanes read_tile(std::optional<uint32_t> accesses) override {
        if (continue_access(accesses))
            fault("a shader reads the depth buffer");
        const Tile& tile = operations_.tile;
        const unsigned sample = color_->done / color_->words, word = color_->done % color_->words;
        const Lanes result = each_pixel([&](const Pixel& at) {
            const Color& color = tile.colors[color_->target][tile.index_of(at.x, at.y) + sample];
            return color_->has_halves ? float_to_half(color.floats()[2 * word]) |
                                            uint32_t{float_to_half(color.floats()[2 * word + 1])} << 16
                                      : color.bits[word];
        });
        advance_color();
        return result;
    }

    void write_depth(const DepthAccess& access, const Lanes& value) {
        if (!record_.fragment_writes_depth || std::exchange(has_written_depth_, true) ||
            is_at_last_instruction())
            fault("a shader writes a depth that its record does not announce, or writes it last of all");
        for (unsigned lane : SetBits(busy_lanes_))
            coverage[lane] = operations_.test(
                pixels_[lane], coverage[lane],
                access.is_computed ? std::optional(std::bit_cast<float>(value[lane])) : std::nullopt);
    }

    void write_tile(std::optional<uint32_t> accesses, const Lanes& value) override {
        if (const std::optional<DepthAccess> depth = continue_access(accesses))
            return write_depth(*depth, value);
        if (record_.fragment_writes_depth && !has_written_depth_)
            fault("a shader writes a colour before its depth");
        const unsigned sample = color_->done / color_->words, word = color_->done % color_->words;
        for (unsigned lane : SetBits(busy_lanes_)) {
            std::array<uint32_t, 4>& bits = incoming_[lane].bits;
            if (word == 0)
                bits.fill(kPoison);
            if (color_->has_halves) {
                bits[2 * word] = bits_of(half_to_float(value[lane]));
                bits[2 * word + 1] = bits_of(half_to_float(value[lane] >> 16));
            } else {
                bits[word] = value[lane];
            }
            if (word + 1 == color_->words && coverage[lane])
                operations_.write(pixels_[lane],
                                  color_->is_per_pixel ? coverage[lane] : coverage[lane] & 1 << sample,
                                  color_->target, incoming_[lane]);
        }
        advance_color();
    }

    void finish() override {
        if (color_ || record_.fragment_writes_depth != has_written_depth_)
            fault("a shader ends without finishing its writes to the tile buffer");
        if (varyings_read_ != varying_count())
            fault("a shader reads only %u of its %u varyings", varyings_read_, varying_count());
    }

    const BinnedDraw& draw_;
    const ShaderRecord& record_;
    PixelOperations& operations_;
    const std::array<Pixel, kLanes>& pixels_;
    LaneMask busy_lanes_ = 0;
    unsigned implicit_varyings_ = 0, varyings_read_ = 0;
    uint32_t accesses_ = UINT32_MAX;
    std::optional<ColorAccess> color_;
    std::array<Color, kLanes> incoming_;
    bool has_written_depth_ = false;
};

} // namespace

PixelOperations::PixelOperations(const Memory& memory, Tile& target_tile, const DrawState& state)
    : tile(target_tile), memory_(memory), state_(state) {
    const auto& raster = state.get<RasterMode>();
    tests_ = {true, raster.writes_depth, static_cast<hal::CompareOp>(raster.depth_comparison),
              raster.tests_stencil};
    for (unsigned face = 0; raster.tests_stencil && face < tests_.stencil.size(); ++face)
        tests_.stencil[face] = face_of(DrawState::given(state.stencil[face], "StencilMode"));
}

uint32_t PixelOperations::test(const Pixel& pixel, uint32_t coverage, std::optional<float> depth) {
    if (!coverage)
        return 0;
    uint32_t passed = 0;
    for (unsigned sample : SetBits(tile.samples == 1 ? 1 : coverage)) {
        const uint32_t units = tile.depth_in_units(depth ? *depth : pixel.depths[sample]);
        passed |= test_depth_stencil(tests_, pixel.is_back ? hal::Face::Back : hal::Face::Front, units,
                                     tile.depth_stencil[tile.index_of(pixel.x, pixel.y) + sample])
                  << sample;
    }
    if (const uint32_t counter = state_.get<OcclusionCounter>().address)
        memory_.write<uint32_t>(
            counter, memory_.read<uint32_t>(counter, "an occlusion counter") + std::popcount(passed),
            "an occlusion counter");
    return tile.samples == 1 && passed ? coverage : passed;
}

// The blender does not take channels of 32 bits, or integers.
void PixelOperations::write(const Pixel& pixel, uint32_t coverage, unsigned target,
                            const Color& color) const {
    const TargetMode& mode = tile.targets[target];
    const bool blends = state_.get<RasterMode>().blends && state_.get<BlendedTargets>().mask >> target & 1 &&
                        (mode.type == TargetType::Unorm8 || mode.type == TargetType::Float16);
    const uint32_t written = ~state_.get<MaskedChannels>().mask >> 4 * target & 0xf;
    const auto clamped = [&](Rgba value) {
        for (float& channel : value) {
            if (mode.type == TargetType::Unorm8 || mode.clamp == TargetClamp::Normalized)
                channel = channel > 0 ? std::min(channel, 1.0f) : 0;
        }
        return value;
    };
    for (unsigned sample : SetBits(tile.samples == 1 ? 1 : coverage)) {
        Color& stored = tile.colors[target][tile.index_of(pixel.x, pixel.y) + sample];
        Color result = color;
        if (blends) {
            const BlendMode& how = DrawState::given(state_.blend[target], "BlendMode");
            const auto [red, green, blue, alpha] =
                takes_constant(how) ? state_.get<BlendConstant>() : BlendConstant{};
            result = Color::from_floats(
                blend(equation_of(how.color_operation, how.color_source, how.color_destination),
                      equation_of(how.alpha_operation, how.alpha_source, how.alpha_destination),
                      clamped(color.floats()), stored.floats(), clamped({red, green, blue, alpha})));
        }
        result = tile.fitted(target, result);
        for (unsigned channel : SetBits(written))
            stored.bits[channel] = result.bits[channel];
    }
}

void shade_pixels(Machine& machine, const BinnedDraw& draw, PixelOperations& operations,
                  const std::array<Pixel, kLanes>& pixels) {
    FragmentThread(machine, draw, operations, pixels).run();
}

} // namespace tepui::virtual_gpu::videocore6

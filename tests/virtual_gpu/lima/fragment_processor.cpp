#include "virtual_gpu/lima/fragment_processor.h"

#include "util/bits.h"
#include "util/half.h"
#include "virtual_gpu/host/fault.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tepui::virtual_gpu::mali {
namespace {

constexpr unsigned kMaxSteps = 1 << 20;
constexpr float kPoisonHalf = -12344;
constexpr Rgba kPoisonVector{kPoisonHalf, kPoisonHalf, kPoisonHalf, kPoisonHalf};
constexpr unsigned kVaryingTypeBits = 3;

Rgba& latch(Thread& thread, Latch which) {
    return thread.registers[static_cast<unsigned>(which)];
}

Rgba modified(const Rgba& source, const AluOperand& operand) {
    Rgba value;
    for (unsigned lane = 0; lane < 4; ++lane) {
        const float scalar = source[operand.swizzle >> 2 * lane & 3];
        value[lane] = (operand.absolute ? std::abs(scalar) : scalar) * (operand.negate ? -1.0f : 1.0f);
    }
    return value;
}

Rgba read(const Thread& thread, const AluOperand& operand) {
    return modified(thread.registers[operand.index], operand);
}

float read_scalar(const Thread& thread, uint32_t number) {
    return thread.registers[number / 4][number % 4];
}

void write(Thread& thread, uint32_t index, unsigned mask, const Rgba& value) {
    for (unsigned lane : SetBits(mask))
        thread.registers[index][lane] = value[lane];
}

Rgba finish(Rgba value, Clamp clamp = Clamp::None) {
    for (float& lane : value) {
        if (clamp != Clamp::None)
            lane = clamp == Clamp::Truncate ? std::trunc(lane) : lane > 0 ? lane : 0;
        lane = round_to_half(clamp == Clamp::Saturate ? std::min(lane, 1.0f) : lane);
    }
    return value;
}

template <typename Operation>
Rgba each(const Rgba& a, const Rgba& b, Operation operation) {
    return {static_cast<float>(operation(a[0], b[0])), static_cast<float>(operation(a[1], b[1])),
            static_cast<float>(operation(a[2], b[2])), static_cast<float>(operation(a[3], b[3]))};
}

Rgba splat(float value) {
    return {value, value, value, value};
}

// What multipliers and adders both do.
template <typename Op>
Rgba compare_or_move(Op op, const Rgba& a, const Rgba& b) {
    switch (op) {
    case Op::NotEqual: return each(a, b, std::not_equal_to());
    case Op::Greater: return each(a, b, std::greater());
    case Op::GreaterEqual: return each(a, b, std::greater_equal());
    case Op::Equal: return each(a, b, std::equal_to());
    case Op::Min: return each(a, b, [](float x, float y) { return y < x ? y : x; });
    case Op::Max: return each(a, b, [](float x, float y) { return y > x ? y : x; });
    default: return a;
    }
}

Rgba multiply(MultiplyOp op, const Rgba& a, const Rgba& b) {
    switch (op) {
    case MultiplyOp::Multiply: return each(a, b, std::multiplies());
    case MultiplyOp::Not: return each(a, {}, std::equal_to());
    case MultiplyOp::And: return each(a, b, std::logical_and());
    case MultiplyOp::Or: return each(a, b, std::logical_or());
    case MultiplyOp::Xor: return each(a, b, [](float x, float y) { return (x != 0) != (y != 0); });
    default: return compare_or_move(op, a, b);
    }
}

Rgba add(AddOp op, const Rgba& a, const Rgba& b, bool condition) {
    switch (op) {
    case AddOp::Add:
    case AddOp::AddAcross:
    case AddOp::AddDown: return each(a, b, std::plus());
    case AddOp::Fraction: return each(a, b, [](float x, float) { return x - std::floor(x); });
    case AddOp::Floor: return each(a, b, [](float x, float) { return std::floor(x); });
    case AddOp::Ceiling: return each(a, b, [](float x, float) { return std::ceil(x); });
    case AddOp::Sum3: return splat(a[0] + a[1] + a[2]);
    case AddOp::Sum4: return splat(a[0] + a[1] + a[2] + a[3]);
    case AddOp::Select: return condition ? a : b;
    default: return compare_or_move(op, a, b);
    }
}

float evaluate(FunctionOp op, float x) {
    switch (op) {
    case FunctionOp::Reciprocal: return 1 / x;
    case FunctionOp::Root: return std::sqrt(x);
    case FunctionOp::InverseRoot: return 1 / std::sqrt(x);
    case FunctionOp::Exp2: return std::exp2(x);
    case FunctionOp::Log2: return std::log2(x);
    case FunctionOp::Sine: return static_cast<float>(std::sin(2 * std::numbers::pi * x));
    case FunctionOp::Cosine: return static_cast<float>(std::cos(2 * std::numbers::pi * x));
    }
    return x;
}

template <typename Source>
Rgba project(Source source, const Rgba& value) {
    if (source != Source::DividedByZ && source != Source::DividedByW)
        return value;
    return each(value, splat(value[source == Source::DividedByZ ? 2 : 3]), std::divides());
}

// The stack's vectors have the indices from minus its size to -1.
Rgba& stack_vector(Thread& thread, int32_t index) {
    if (index >= 0 || -index > std::ssize(thread.stack))
        fault("vector %d is outside the fragment stack", index);
    return thread.stack[-index - 1];
}

void store(const StoreStack& store, Thread& thread) {
    const int32_t first = store.index * (1 << store.width_log2);
    for (unsigned lane = 0; lane < 1u << store.width_log2; ++lane)
        stack_vector(thread, first >> 2)[(first + lane) % 4] = read_scalar(thread, store.a + lane);
}

// Only the last instruction announces no other.
void note_shader(const JobContext& job, uint32_t address) {
    const auto bytes = job.memory.rest(address, "the fragment shader");
    size_t size = 0, count = 0;
    for (bool goes_on = true; goes_on && size + Control::kBytes <= bytes.size(); ++count) {
        const auto control = unpack<Control>(&bytes[size]);
        size += control.words * sizeof(uint32_t);
        goes_on = control.next_words && control.words;
    }
    job.totals.note_shader(bytes.first(std::min(size, bytes.size())), count);
}

} // namespace

// Denormals become zero: piglit's squared errors pass on the hardware only so.
float round_to_half(float value) {
    constexpr uint32_t kDropped = (1 << 13) - 1;
    const float size = std::abs(value);
    if (size < 0x1p-14f)
        return std::copysign(0.0f, value);
    if (!(size <= 0x1p15f))
        return half_to_float(float_to_half(value));
    const auto bits = std::bit_cast<uint32_t>(value);
    return std::bit_cast<float>((bits + kDropped / 2 + (bits >> 13 & 1)) & ~kDropped);
}

FragmentProcessor::FragmentProcessor(const JobContext& job, FragmentCode& code, const RenderState& state,
                                     const FragmentFrame& frame)
    : job_(job), code_(code), state_(state), height_(static_cast<float>(frame.doubled_height) / 2),
      first_(code.at(state.shader, state.first_instruction_words)) {
    note_shader(job, state.shader);
    for (Thread& thread : threads_)
        thread.stack.resize(frame.stack_vectors);
}

void FragmentProcessor::set_primitive(std::span<const uint32_t> vertices) {
    vertices_.assign(vertices.begin(), vertices.end());
    varyings_.fill({});
}

const Rgba& FragmentProcessor::varying_at(uint32_t index, unsigned corner) {
    if (index >= kMaxVaryings || index * kVectorBytes >= state_.varying_stride)
        fault("varying %u is outside the vertex", index);
    if (!varyings_[index]) {
        const uint64_t types = state_.varying_types | uint64_t{state_.more_varying_types} << 32;
        const auto type =
            static_cast<VaryingType>(types >> kVaryingTypeBits * index & low_bits(kVaryingTypeBits));
        if (type > VaryingType::Float2)
            fault("varying %u has an unknown type", index);
        const size_t size = type == VaryingType::Float4 ? kVectorBytes : kVectorBytes / 2;
        varyings_[index].emplace().fill(kPoisonVector);
        for (size_t at = 0; at < vertices_.size(); ++at) {
            const uint32_t address =
                state_.varyings + vertices_[at] * state_.varying_stride + index * kVectorBytes;
            std::memcpy(&(*varyings_[index])[at], job_.memory.readable(address, size, "a varying").data(),
                        size);
        }
    }
    return (*varyings_[index])[corner];
}

Rgba FragmentProcessor::interpolate(const LoadVarying& load, unsigned pixel) {
    const unsigned width = static_cast<unsigned>(load.width) + 1;
    uint32_t index = load.index;
    if (load.offset_register != kNoRegister)
        index += static_cast<int32_t>(threads_[pixel].registers[load.offset_register][load.offset_lane]);
    Rgba value = kPoisonVector;
    std::fill_n(value.begin(), width, 0);
    for (unsigned corner = 0; corner < vertices_.size(); ++corner) {
        const Rgba& at_corner = varying_at(index * width / 4, corner);
        for (unsigned lane = 0; lane < width; ++lane)
            value[lane] += at_corner[index * width % 4 + lane] * quad_->fragments[pixel].weights[corner];
    }
    return project(load.source, value);
}

Rgba FragmentProcessor::load_varying(const FragmentInstruction& in, unsigned pixel) {
    if (const auto& load = in.coordinates) {
        const AluOperand operand{static_cast<uint8_t>(load->a), static_cast<uint8_t>(load->swizzle_a),
                                 load->absolute_a, load->negate_a};
        return project(load->source, read(threads_[pixel], operand));
    }
    const Fragment& fragment = quad_->fragments[pixel];
    switch (in.varying->source) {
    case VaryingSource::FragCoord:
        return {static_cast<float>(quad_->x + (pixel & 1)) + 0.5f,
                height_ - static_cast<float>(quad_->y + (pixel >> 1)) - 0.5f, static_cast<float>(fragment.z),
                1 / fragment.inverse_w};
    case VaryingSource::PointCoord: return {fragment.point_coord[0], fragment.point_coord[1], 0, 1};
    case VaryingSource::FrontFacing:
        return splat(vertices_.size() < 3 || quad_->is_positive != state_.front_is_negative);
    default: return interpolate(*in.varying, pixel);
    }
}

void FragmentProcessor::sample(const SampleTexture& sample, const std::array<TexCoord, 4>& coords,
                               Pixels pixels) {
    if (!state_.has_textures || sample.texture >= std::min(state_.texture_count, kMaxTextures))
        fault("texture %u is outside the texture table", sample.texture);
    std::optional<BoundTexture>& texture = textures_[sample.texture];
    if (!texture) {
        const uint32_t entry = state_.texture_table + sample.texture * sizeof(uint32_t);
        texture.emplace(job_, job_.memory.read<uint32_t>(entry, "the texture table"));
    }
    if ((sample.kind == SampleKind::Cube) != (texture->dim == ir::Dim::Cube))
        fault("the shader and the descriptor disagree on whether texture %u is a cube", sample.texture);
    for (unsigned pixel : SetBits(pixels)) {
        Thread& thread = threads_[pixel];
        const float implied = sample.lod_is_explicit ? 0 : texture->level_of_detail(coords, pixel);
        const float lod = implied + (sample.has_lod ? read_scalar(thread, sample.lod) : 0);
        latch(thread, Latch::Texel) = finish(texture->sample(coords[pixel], lod));
    }
}

Rgba FragmentProcessor::load_uniform(const LoadUniform& load, Thread& thread) const {
    const int32_t index =
        load.index + (load.has_offset ? static_cast<int32_t>(read_scalar(thread, load.offset)) : 0);
    if (load.space == Space::Stack)
        return stack_vector(thread, index);
    using Halves = std::array<uint16_t, 4>;
    if (!state_.has_uniforms || !state_.loads_uniforms || index < 0 ||
        index * sizeof(Halves) >= size_t{1} << state_.uniform_bytes_log2)
        fault("fragment uniform %d is outside those that were loaded", index);
    const auto first = job_.memory.read<uint32_t>(state_.uniform_table, "the uniform table");
    const auto halves = job_.memory.read<Halves>(first + index * sizeof(Halves), "a fragment uniform");
    return {half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2]),
            half_to_float(halves[3])};
}

void FragmentProcessor::run_loads(const FragmentInstruction& in, Pixels pixels) {
    if (in.varying || in.coordinates) {
        const uint32_t destination = in.varying ? in.varying->destination : in.coordinates->destination;
        std::array<TexCoord, 4> coords{};
        // The level of detail comes from the whole quad, wherever its other pixels are in the shader.
        for (unsigned pixel : SetBits(in.sample ? 0xf : pixels)) {
            const Rgba value = load_varying(in, pixel);
            coords[pixel] = {value[0], value[1], value[2]};
            if (destination != kNoRegister && pixels >> pixel & 1)
                write(threads_[pixel], destination, in.varying ? in.varying->mask : in.coordinates->mask,
                      finish(value));
        }
        if (in.sample)
            sample(*in.sample, coords, pixels);
    }
    for (unsigned pixel : SetBits(pixels)) {
        Thread& thread = threads_[pixel];
        if (in.uniform)
            latch(thread, Latch::Uniform) = load_uniform(*in.uniform, thread);
        const auto& [first, second] = in.constants;
        latch(thread, Latch::Constants0) = {first.x, first.y, first.z, first.w};
        latch(thread, Latch::Constants1) = {second.x, second.y, second.z, second.w};
    }
}

void FragmentProcessor::run_arithmetic(const FragmentInstruction& in, Pixels pixels) {
    // By side, and then by pixel.
    std::array<std::array<Rgba, 4>, 2> products{}, sums;
    const auto for_each_unit = [pixels](const auto& pair, auto&& run) {
        for (unsigned side = 0; side < 2; ++side) {
            for (unsigned pixel : SetBits(pair[side] ? pixels : 0))
                run(*pair[side], side, pixel);
        }
    };
    for_each_unit(in.multipliers, [&](const auto& alu, unsigned side, unsigned pixel) {
        const Thread& thread = threads_[pixel];
        products[side][pixel] = finish(multiply(alu.op, read(thread, alu.a), read(thread, alu.b)), alu.clamp);
    });
    for_each_unit(in.multipliers, [&](const auto& alu, unsigned side, unsigned pixel) {
        write(threads_[pixel], alu.destination, alu.mask, products[side][pixel]);
    });
    for_each_unit(in.adders, [&](const auto& alu, unsigned side, unsigned pixel) {
        const unsigned first = alu.op == AddOp::AddAcross ? pixel | 1
                               : alu.op == AddOp::AddDown ? pixel & 1
                                                          : pixel;
        const unsigned second = alu.op == AddOp::AddAcross ? pixel & 2
                                : alu.op == AddOp::AddDown ? pixel | 2
                                                           : pixel;
        const Rgba a =
            alu.a_is_product ? modified(products[side][first], alu.a) : read(threads_[first], alu.a);
        sums[side][pixel] =
            finish(add(alu.op, a, read(threads_[second], alu.b), products[1][pixel][0] != 0), alu.clamp);
    });
    for_each_unit(in.adders, [&](const auto& alu, unsigned side, unsigned pixel) {
        write(threads_[pixel], alu.destination, alu.mask, sums[side][pixel]);
    });
    for (unsigned pixel : SetBits(in.function ? pixels : 0)) {
        const Alu<FunctionOp>& alu = *in.function;
        const float value = evaluate(alu.op, read(threads_[pixel], alu.a)[0]);
        write(threads_[pixel], alu.destination, alu.mask, finish(splat(value), alu.clamp));
    }
}

void FragmentProcessor::advance(const FragmentInstruction& in, Thread& thread) {
    if (in.discards && (state_.early_depth_write || state_.hides_earlier))
        fault("a fragment is discarded after it has written its depth or hidden another");
    thread.is_discarded = in.discards;
    if (const auto& branch = in.branch) {
        const float a = read_scalar(thread, branch->a), b = read_scalar(thread, branch->b);
        if (a > b ? branch->if_greater : a == b ? branch->if_equal : branch->if_less) {
            if (!in.target)
                in.target = &code_.at(in.address + branch->target * sizeof(uint32_t), branch->target_words);
            thread.instruction = in.target;
            return;
        }
    }
    const bool ends = in.discards || in.control.stop;
    if (!ends && !in.next) {
        const uint32_t announced = in.control.prefetch ? in.control.next_words : 0;
        in.next = &code_.at(in.address + in.control.words * sizeof(uint32_t), announced);
    }
    thread.instruction = ends ? nullptr : in.next;
}

// The pixels that are earliest in the shader run first, so those that parted meet again.
const std::array<Thread, 4>& FragmentProcessor::shade(const Quad& quad) {
    quad_ = &quad;
    for (Thread& thread : threads_) {
        std::fill_n(thread.registers.begin(), kFragmentRegisters, kPoisonVector);
        std::ranges::fill(thread.stack, kPoisonVector);
        thread.instruction = &first_;
    }
    for (unsigned step = 0; step < kMaxSteps; ++step) {
        const FragmentInstruction* in = nullptr;
        Pixels pixels = 0;
        for (unsigned pixel = 0; pixel < 4; ++pixel) {
            const FragmentInstruction* own = threads_[pixel].instruction;
            if (own && (!in || own->address < in->address))
                in = own, pixels = 0;
            pixels |= (own && own == in) << pixel;
        }
        if (!in)
            return threads_;
        run_loads(*in, pixels);
        run_arithmetic(*in, pixels);
        for (unsigned pixel : SetBits(pixels)) {
            if (in->store)
                store(*in->store, threads_[pixel]);
            advance(*in, threads_[pixel]);
        }
    }
    fault("the fragment shader does not end");
}

} // namespace tepui::virtual_gpu::mali

// The texture unit: loads, stores, atomics and sampling.

#include "drivers/amd/hardware/enums.h"
#include "util/half.h"
#include "virtual_gpu/amd/placed_surface.h"
#include "virtual_gpu/amd/shader/accesses.h"
#include "virtual_gpu/amd/shader/instruction.h"
#include "virtual_gpu/core/texture.h"

#include <cmath>

namespace tepui::amd {

namespace {

using virtual_gpu::Lookup;
using virtual_gpu::Rgba;
using virtual_gpu::TexCoord;

constexpr uint32_t kLoad = 0, kStore = 8, kHasLevel = 1, kGetSize = 14, kFirstAtomic = 15, kSample = 0x20,
                   kGather = 0x40, kGetLod = 0x60;
// The low bits of an opcode that samples.
constexpr uint32_t kCompares = 8, kHasOffset = 16;
enum Level : uint32_t {
    Implicit,
    Clamped,
    Gradients,
    ClampedGradients,
    Explicit,
    Biased,
    ClampedBiased,
    LevelZero
};
constexpr float kLodSteps = 256;
constexpr uint32_t kFaces = 6, kFaceStride = 8;

class Image final : public virtual_gpu::Texture {
public:
    Image(const Wave& wave, const ImageDescriptor& given)
        : descriptor(given), format(element_format(given.format, wave.usage)), info(describe(format.format)),
          surface_(wave.memory, join(given.address_low, given.address_high) << kAddressShift, shape()) {
        if (!given.resource_level)
            fault("an image's descriptor lacks its resource level");
        dim = given.type == ImageType::D3 && !given.slices_are_layers           ? ir::Dim::D3
              : given.type == ImageType::Cube                                   ? ir::Dim::Cube
              : given.type == ImageType::D1 || given.type == ImageType::D1Array ? ir::Dim::D1
                                                                                : ir::Dim::D2;
        extent = size(0);
        levels =
            is_multisampled() ? 1 : std::max(given.last_level, given.first_level) - given.first_level + 1;
    }

    bool is_multisampled() const { return descriptor.type >= ImageType::Multisampled; }
    uint32_t first_slice() const { return dim == ir::Dim::D3 ? 0 : descriptor.first_slice; }
    Selects selects() const { return {descriptor.x, descriptor.y, descriptor.z, descriptor.w}; }

    // The depth counts slices or layers.
    hal::Extent3D size(uint32_t level) const {
        const auto shrink = [&](uint32_t length) {
            return std::max(length >> (level + descriptor.first_level) % 32, 1u);
        };
        // The last slice limits the cubes of an array, and not the faces of a cube.
        const uint32_t slices = is_plain() ? 1 : descriptor.last_slice + 1 - descriptor.first_slice;
        const uint32_t layers = dim == ir::Dim::Cube ? align_up(slices, kFaces) : slices;
        return {shrink(descriptor.width), shrink(descriptor.height),
                dim == ir::Dim::D3 ? shrink(descriptor.last_slice + 1) : layers};
    }

    // Null outside the image.
    uint8_t* locate(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample) const {
        const hal::Extent3D limit = size(level);
        if (level >= levels || x >= limit.width || y >= limit.height || z >= limit.depth ||
            sample >= shape().samples)
            return nullptr;
        return surface_.element(descriptor.first_level + level, x / info.block_width, y / info.block_height,
                                first_slice() + z, sample);
    }

    Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override {
        const uint8_t* bytes = locate(level, x, y, z, 0);
        return bytes
                   ? Color{read_element(format, bytes, x % info.block_width, y % info.block_height)}.floats()
                   : Rgba{};
    }

    const ImageDescriptor descriptor;
    const ElementFormat& format;
    const FormatInfo& info;

private:
    bool is_plain() const {
        return descriptor.type == ImageType::D1 || descriptor.type == ImageType::D2 ||
               descriptor.type == ImageType::Multisampled;
    }

    SurfaceShape shape() const {
        const bool has_pitch = is_plain() && descriptor.swizzle_mode == SwizzleMode::Linear &&
                               descriptor.levels == 1 && descriptor.last_slice > descriptor.first_slice;
        return {descriptor.swizzle_mode,
                descriptor.type == ImageType::D3,
                info.block_bytes,
                divide_up(descriptor.width, info.block_width),
                divide_up(descriptor.height, info.block_height),
                is_multisampled() ? 1 : descriptor.levels,
                is_multisampled() ? 1u << descriptor.last_level : 1,
                has_pitch ? descriptor.last_slice + 1 : 0};
    }

    PlacedSurface surface_;
};

// Reads an instruction's address registers in order. Short addresses come two to a register.
class Addresses {
public:
    Addresses(const Wave& wave, const Mimg& fields, const Words& words)
        : wave_(wave), fields_(fields), words_(words) {}

    Lanes word() {
        is_halfway_ = false;
        const unsigned index = next_++;
        if (index == 0 || !fields_.extra_words)
            return wave_.vector(fields_.address + index);
        if (index > 4 * fields_.extra_words)
            fault("an image instruction has too few addresses");
        return wave_.vector(read_bits(&words_[2], 8 * (index - 1), 8));
    }

    Lanes coordinate(bool is_float) { return fields_.short_addresses ? half(is_float) : word(); }
    Lanes gradient() { return fields_.short_gradients ? half(true) : word(); }
    // What follows starts a register.
    void end_group() { is_halfway_ = false; }

private:
    Lanes half(bool is_float) {
        const unsigned shift = is_halfway_ ? 16 : 0;
        next_ -= is_halfway_;
        Lanes lanes = word();
        is_halfway_ = shift == 0;
        for (uint32_t& value : lanes)
            value = is_float ? std::bit_cast<uint32_t>(half_to_float(value >> shift))
                             : static_cast<uint16_t>(value >> shift);
        return lanes;
    }

    const Wave& wave_;
    const Mimg& fields_;
    const Words& words_;
    unsigned next_ = 0;
    bool is_halfway_ = false;
};

unsigned axis_count(ImageDim dim) {
    return dim == ImageDim::D1 || dim == ImageDim::D1Array ? 1 : dim == ImageDim::D3 ? 3 : 2;
}

bool has_slice(ImageDim dim) {
    return dim >= ImageDim::Cube && dim != ImageDim::Multisampled;
}

void give(Wave& wave, const Mimg& fields, unsigned mask, unsigned lane, const Components& values,
          const ElementFormat* format) {
    unsigned index = 0;
    for (unsigned component : SetBits(mask)) {
        uint32_t& word = wave.target(fields.data + index / (1 + fields.short_data), Counter::Vector)[lane];
        if (fields.short_data)
            write_bits(&word, index % 2 * 16, 16, format ? narrow(values[component], *format) : 0);
        else
            word = values[component];
        ++index;
    }
}

Components take(const Wave& wave, const Mimg& fields, unsigned lane, const ElementFormat& format) {
    Components values{};
    unsigned index = 0;
    for (unsigned component : SetBits(fields.mask)) {
        const uint32_t word = wave.vector(fields.data + index / (1 + fields.short_data))[lane];
        values[component] = fields.short_data ? widen(word >> index % 2 * 16, format) : word;
        ++index;
    }
    return values;
}

void access(Wave& wave, const Mimg& fields, Addresses addresses, const Image& image) {
    std::array<Lanes, 3> at{};
    for (unsigned axis = 0; axis < axis_count(fields.dim); ++axis)
        at[axis] = addresses.coordinate(false);
    if (has_slice(fields.dim))
        at[2] = addresses.coordinate(false);
    const bool is_atomic = fields.op >= kFirstAtomic;
    const Lanes samples = fields.dim >= ImageDim::Multisampled ? addresses.coordinate(false) : Lanes{};
    const Lanes levels = !is_atomic && fields.op & kHasLevel ? addresses.coordinate(false) : Lanes{};
    const bool takes = fields.op >= kStore;
    std::array<Components, kMaxLanes> data;
    for (unsigned lane : SetBits(takes ? wave.exec() : 0))
        data[lane] = take(wave, fields, lane, image.format);
    for (unsigned lane : SetBits(wave.exec())) {
        const uint32_t x = at[0][lane], y = at[1][lane];
        uint8_t* bytes =
            image.locate(levels[lane], x, y, at[2][lane], image.is_multisampled() ? samples[lane] : 0);
        if (is_atomic) {
            const uint32_t old = bytes ? apply_atomic(find_atomic(fields.op - kFirstAtomic).atomic, bytes,
                                                      data[lane][0], data[lane][1])
                                       : 0;
            give(wave, fields, fields.glc, lane, {old}, nullptr);
        } else if (takes && bytes) {
            write_element(image.format, unselect(image.selects(), data[lane]), bytes);
        } else if (!takes) {
            const Components texel = bytes ? read_element(image.format, bytes, x % image.info.block_width,
                                                          y % image.info.block_height)
                                           : Components{};
            give(wave, fields, fields.mask, lane, select(image.selects(), texel, image.info.is_integer()),
                 &image.format);
        }
    }
}

Color border_color(const Wave& wave, const SamplerDescriptor& sampler, const Image& image) {
    const uint32_t one = image.info.is_integer() ? 1 : std::bit_cast<uint32_t>(1.0f);
    const uint32_t rgb = sampler.border == Border::White ? one : 0;
    Components color{rgb, rgb, rgb, sampler.border == Border::Transparent ? 0 : one};
    if (sampler.border == Border::Table)
        color = wave.memory.read<Components>(
            wave.stage.border_colors() + sampler.border_index * sizeof(color), "a border colour");
    const ChannelType type = image.info.depth.bits ? image.info.depth.type : image.info.color[0].type;
    Color border;
    for (unsigned index = 0; index < 4; ++index) {
        uint32_t& bits = border.bits[index] =
            color[static_cast<unsigned>(ordered_channels(image.descriptor.border_order)[index])];
        if (type == ChannelType::Unorm || type == ChannelType::Snorm)
            bits = std::bit_cast<uint32_t>(
                std::clamp(std::bit_cast<float>(bits), type == ChannelType::Unorm ? 0 : -1.0f, 1.0f));
    }
    return border;
}

hal::SamplerDesc decode_sampler(const Wave& wave, const Mimg& fields, const Image& image) {
    const auto sampler = wave.descriptor<SamplerDescriptor>(fields.sampler);
    const auto filter = [](TexelFilter which) {
        return static_cast<hal::Filter>(static_cast<unsigned>(which) % 2);
    };
    const auto wrap = [](Clamp clamp) { return from_hardware<hal::Wrap>(kClamps, clamp); };
    const float view_min_lod = static_cast<float>(image.descriptor.min_lod) / kLodSteps -
                               static_cast<float>(image.descriptor.first_level);
    return {.min_filter = filter(sampler.min_filter),
            .mag_filter = filter(sampler.mag_filter),
            .mip_filter = static_cast<hal::MipFilter>(sampler.level_filter),
            .wrap = {wrap(sampler.clamp_x), wrap(sampler.clamp_y), wrap(sampler.clamp_z)},
            .reduction = static_cast<hal::Reduction>(sampler.reduction),
            .unnormalized = sampler.unnormalized || fields.unnormalized,
            .seamless_cube = !sampler.cubes_have_seams,
            .compare = fields.op & kCompares ? std::optional(static_cast<hal::CompareOp>(sampler.compare))
                                             : std::nullopt,
            .lod_bias = static_cast<float>(sampler.lod_bias) / kLodSteps,
            .min_lod = std::max(static_cast<float>(sampler.min_lod) / kLodSteps, view_min_lod),
            .max_lod = static_cast<float>(sampler.max_lod) / kLodSteps,
            .border = border_color(wave, sampler, image)};
}

// The addresses of an instruction that samples.
class Lookups {
public:
    Lookups(const Mimg& fields, Addresses addresses, const Image& image)
        : image_(image), mode_(fields.op % 8), dim_(fields.dim) {
        const auto floats = [](const Lanes& lanes) { return std::bit_cast<Floats>(lanes); };
        if (fields.op & kHasOffset)
            offsets_ = addresses.word();
        if (mode_ == Biased || mode_ == ClampedBiased)
            biases_ = floats(addresses.coordinate(true));
        addresses.end_group();
        if (fields.op & kCompares)
            references_ = floats(addresses.word());
        for (Vectors& gradient : std::span(gradients_).first(has_gradients() ? 2 : 0)) {
            for (unsigned axis = 0; axis < axis_count(dim_); ++axis)
                gradient[axis] = floats(addresses.gradient());
            addresses.end_group();
        }
        for (unsigned axis = 0; axis < axis_count(dim_); ++axis)
            coords_[axis] = floats(addresses.coordinate(true));
        if (has_slice(dim_))
            slices_ = floats(addresses.coordinate(true));
        if (mode_ == Explicit || is_clamped())
            levels_ = floats(addresses.coordinate(true));
    }

    Lookup at(unsigned lane) const {
        Lookup lookup{.coord = of(coords_, lane), .reference = references_[lane]};
        const auto slice =
            static_cast<uint32_t>(std::fmin(std::fmax(std::nearbyint(slices_[lane]), 0), UINT16_MAX));
        lookup.slice = std::min(slice, image_.extent.depth - 1);
        if (dim_ == ImageDim::Cube) {
            // A face runs from 1 to 2.
            lookup.coord = {lookup.coord[0] - 1, lookup.coord[1] - 1};
            lookup.slice =
                std::min(slice / kFaceStride, std::max(image_.extent.depth / kFaces, 1u) - 1) * kFaces +
                slice % kFaceStride % kFaces;
        }
        for (unsigned axis = 0; axis < 3; ++axis)
            lookup.offset[axis] = static_cast<int32_t>(sign_extend(offsets_[lane] >> 8 * axis, 6));
        if (image_.info.depth.bits || image_.info.color[0].type == ChannelType::Unorm)
            lookup.reference = std::clamp(lookup.reference, 0.0f, 1.0f);
        return lookup;
    }

    float level_of_detail(unsigned lane) const {
        if (mode_ == Explicit || mode_ == LevelZero)
            return levels_[lane];
        const float lod = has_gradients()
                              ? image_.level_of_detail(of(gradients_[0], lane), of(gradients_[1], lane))
                              : of_quad(lane);
        return is_clamped() ? std::max(lod + biases_[lane], levels_[lane]) : lod + biases_[lane];
    }

private:
    using Floats = std::array<float, kMaxLanes>;
    using Vectors = std::array<Floats, 3>;

    static TexCoord of(const Vectors& vectors, unsigned lane) {
        return {vectors[0][lane], vectors[1][lane], vectors[2][lane]};
    }
    bool has_gradients() const { return mode_ == Gradients || mode_ == ClampedGradients; }
    bool is_clamped() const {
        return mode_ == Clamped || mode_ == ClampedGradients || mode_ == ClampedBiased;
    }

    // On a cube, the quad's other pixels are projected on the plane of this one's face.
    float of_quad(unsigned lane) const {
        const bool is_cube = dim_ == ImageDim::Cube;
        const uint32_t face = is_cube ? at(lane).slice % kFaces : 0;
        const auto place = [&](unsigned pixel) -> TexCoord {
            const unsigned other = (lane & ~3u) + pixel;
            if (!is_cube)
                return of(coords_, other);
            const Lookup lookup = at(other);
            const auto [s, t, major] = virtual_gpu::turn_to_face(
                virtual_gpu::direction_through(2 * lookup.coord[0] - 1, 2 * lookup.coord[1] - 1,
                                               lookup.slice % kFaces),
                face);
            return {s / major / 2, t / major / 2};
        };
        const TexCoord first = place(0);
        const auto change_to = [&](const TexCoord& to) {
            return TexCoord{to[0] - first[0], to[1] - first[1], to[2] - first[2]};
        };
        return image_.level_of_detail(change_to(place(1)), change_to(place(2)));
    }

    const Image& image_;
    const uint32_t mode_;
    const ImageDim dim_;
    Lanes offsets_{};
    Floats biases_{}, references_{}, slices_{}, levels_{};
    Vectors coords_{};
    std::array<Vectors, 2> gradients_{};
};

Components gather(const Image& image, const Lookup& lookup, unsigned channel) {
    const Select choice = image.sampler.compare ? Select::X : image.selects()[channel];
    if (choice < Select::X)
        return select({choice, choice, choice, choice}, {}, image.info.is_integer());
    return Color::from_floats(
               image.gather(lookup, static_cast<unsigned>(choice) - static_cast<unsigned>(Select::X)))
        .bits;
}

void sample(Wave& wave, const Mimg& fields, const Addresses& addresses, Image& image) {
    image.sampler = decode_sampler(wave, fields, image);
    const Lookups lookups(fields, addresses, image);
    for (unsigned lane : SetBits(wave.exec())) {
        const float lod = lookups.level_of_detail(lane);
        if (fields.op == kGetLod) {
            const float biased = std::fmax(lod + image.sampler.lod_bias, -kLodSteps);
            const float clamped =
                std::fmin(std::fmin(std::fmax(biased, image.sampler.min_lod), image.sampler.max_lod),
                          static_cast<float>(image.levels - 1));
            const hal::MipFilter filter = image.sampler.mip_filter;
            const float used = filter == hal::MipFilter::None      ? 0
                               : filter == hal::MipFilter::Nearest ? std::round(clamped)
                                                                   : clamped;
            give(wave, fields, fields.mask, lane, Color::from_floats({used, biased}).bits, &image.format);
        } else if (fields.op >= kGather) {
            give(wave, fields, 0xf, lane, gather(image, lookups.at(lane), std::countr_zero(fields.mask)),
                 &image.format);
        } else {
            const Components texel = Color::from_floats(image.sample(lookups.at(lane), lod)).bits;
            give(wave, fields, fields.mask, lane, select(image.selects(), texel, image.info.is_integer()),
                 &image.format);
        }
    }
}

void run(Wave& wave, const Mimg& fields, const Words& words) {
    const bool is_store = (fields.op & ~kHasLevel) == kStore,
               is_atomic = fields.op >= kFirstAtomic && fields.op < kSample;
    const bool gives = !is_store && (!is_atomic || fields.glc);
    if (gives)
        wave.count(Counter::Vector);
    // The second half of a null descriptor may hold anything.
    const Words first_half{wave.scalar(fields.descriptor), wave.scalar(fields.descriptor + 1), 0,
                           wave.scalar(fields.descriptor + 3)};
    const auto descriptor = unpack<ImageDescriptor>(std::array<Words, 2>{first_half}.data());
    if (descriptor.type == ImageType::Null || !descriptor.format) {
        const unsigned mask = is_atomic ? 1 : fields.op >= kGather && fields.op < kGetLod ? 0xf : fields.mask;
        for (unsigned lane : SetBits(gives ? wave.exec() : 0))
            give(wave, fields, mask, lane,
                 select({descriptor.x, descriptor.y, descriptor.z, descriptor.w}, {}, false), nullptr);
        return;
    }
    Image image(wave, wave.descriptor<ImageDescriptor>(fields.descriptor));
    if (fields.op >= kSample)
        sample(wave, fields, {wave, fields, words}, image);
    else
        access(wave, fields, {wave, fields, words}, image);
}

std::string name_of(uint32_t opcode) {
    constexpr const char* kLevels[] = {"", "_cl", "_d", "_d_cl", "_l", "_b", "_b_cl", "_lz"};
    const std::string level = opcode & kHasLevel ? "_mip" : "";
    if ((opcode & ~kHasLevel) == kLoad || (opcode & ~kHasLevel) == kStore)
        return (opcode < kStore ? "load" : "store") + level;
    if (opcode <= kGetSize || opcode > kGetLod)
        fault("Mimg has the unknown opcode 0x%x", opcode);
    if (opcode < kSample)
        return std::string("atomic_") + find_atomic(opcode - kFirstAtomic).name;
    if (opcode == kGetLod)
        return "get_lod";
    return std::string(opcode < kGather ? "sample" : "gather4") + (opcode & kCompares ? "_c" : "") +
           kLevels[opcode % 8] + (opcode & kHasOffset ? "_o" : "");
}

} // namespace

Decoded decode(const Mimg& fields, const Words& words) {
    return instruction("image_" + name_of(fields.op) + (fields.short_gradients ? "_g16" : ""),
                       2 + fields.extra_words, [=](Wave& wave) { run(wave, fields, words); });
}

} // namespace tepui::amd

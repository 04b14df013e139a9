#include "cpu/sampler/harness.h"

#include "format/convert.h"
#include "util/bits.h"

#include <sys/mman.h>

namespace tepui::cpu::test {
namespace {

constexpr size_t kGuardSize = size_t{1} << 32;
constexpr size_t kPageSize = 4096;

void fill_texel(Format format, Random& random, uint8_t* texel) {
    const FormatInfo& info = describe(format);
    Color color;
    for (uint32_t& bits : color.bits)
        bits = info.is_integer() ? random.below(200) : std::bit_cast<uint32_t>(random.between(0, 1));
    if (!info.is_depth_stencil())
        pack_color(format, color, texel);
    if (info.depth.bits)
        pack_depth(format, color.floats()[0], texel);
    if (info.stencil.bits)
        pack_stencil(format, random.bits(), texel);
}

} // namespace

GuardedImage::GuardedImage(const hal::ImageDesc& desc, Random& random) : image_(create_image(desc)) {
    const size_t size = image_->requirements().size;
    const size_t pages = align_up(size, kPageSize);
    mapping_size_ = pages + 2 * kGuardSize;
    mapping_ = mmap(nullptr, mapping_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    uint8_t* start = static_cast<uint8_t*>(mapping_) + kGuardSize;
    mprotect(start, pages, PROT_READ | PROT_WRITE);
    data_ = start + pages - size;
    image_->bind(wrap_memory(data_, size), 0);
    for (unsigned level = 0; level < desc.levels && !describe(desc.format).is_compressed(); ++level) {
        const auto [width, height, depth] = image_->level_extent(level);
        for (unsigned row = 0; row < height * depth * desc.layers * desc.samples; ++row) {
            for (unsigned x = 0; x < width; ++x)
                fill_texel(desc.format, random, texel(level, x, row, 0));
        }
    }
}

GuardedImage::~GuardedImage() {
    munmap(mapping_, mapping_size_);
}

uint8_t* GuardedImage::texel(unsigned level, unsigned x, unsigned y, unsigned z, unsigned sample) const {
    const hal::LevelLayout layout = image_->layout(level);
    const unsigned row = sample * image_->level_extent(level).height + y;
    return data_ + layout.offset + z * layout.layer_pitch + row * layout.row_pitch +
           x * describe(image_->desc().format).block_bytes;
}

void Invocations::set(ir::ImageSource which, unsigned component, unsigned lane, uint32_t bits) {
    const auto index = static_cast<size_t>(which);
    sources[index][component][lane] = bits;
    source_sizes[index] = std::max<unsigned>(source_sizes[index], component + 1);
}

Operand Invocations::run(unsigned width, bool know_classes) const {
    struct Memory {
        Operand result;
        Lanes active;
        decltype(sources) inputs;
    } memory{.inputs = sources};
    for (unsigned lane = 0; lane < kLanes; ++lane)
        memory.active[lane] = -(active >> lane & 1);
    const ImageDescriptor bound = make_descriptor(ir::ResourceKind::Texture, descriptor).image;

    run_lanes(width, &memory, [&](simd::Builder& b, simd::Value pointer) {
        const auto row = [&](size_t start, size_t index) {
            return simd::Address(pointer, start + index * sizeof(Lanes));
        };
        ImageRequest request{
            .op = op,
            .image = image,
            .classes = know_classes ? classes_of(bound) : ImageClasses{kUnknownClass, kUnknownClass},
            .view = b.scalar(reinterpret_cast<intptr_t>(bound.view)),
            .sampler = b.scalar(reinterpret_cast<intptr_t>(bound.sampler)),
            .components_used = components_used,
            .has_quads = true,
            .active = b.sign_mask(b.load(row(offsetof(Memory, active), 0), simd::Load::Constant))};
        for (size_t which = 0; which < sources.size(); ++which) {
            for (unsigned i = 0; i < source_sizes[which]; ++i)
                request.sources[which][i] =
                    b.load(row(offsetof(Memory, inputs), 4 * which + i), simd::Load::Constant);
        }
        const Components result = emit_image_op(b, request);
        for (const unsigned i : SetBits(components_used))
            b.store(row(offsetof(Memory, result), i), result[i]);
    });
    return memory.result;
}

void run_lanes(unsigned width, void* memory, FunctionRef<void(simd::Builder&, simd::Value pointer)> emit) {
    simd::Builder b(width);
    emit(b, b.argument());
    const Ref<Routine> routine = compile_routine(b, "test");
    for (unsigned first = 0; first < kLanes; first += width)
        routine->run(static_cast<uint32_t*>(memory) + first);
}

} // namespace tepui::cpu::test

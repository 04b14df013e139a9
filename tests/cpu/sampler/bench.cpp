// Prints the nanoseconds that a sample of four channels takes. An argument picks the cases that contain it.
#include "cpu/sampler/harness.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace tepui::cpu::test {
namespace {

using hal::Filter;
using hal::MipFilter;
using hal::Wrap;
using simd::Load;
using simd::Value;

constexpr unsigned kSide = 64;
constexpr unsigned kPatchSide = 32;
constexpr unsigned kPixels = kPatchSide * kPatchSide;

struct Case {
    const char* name;
    float texels_per_pixel = 0.7f;
    Filter filter = Filter::Linear;
    MipFilter mip_filter = MipFilter::None;
    Wrap wrap = Wrap::ClampToEdge;
    Format format = Format::R8G8B8A8_UNORM;
    ir::Dim dim = ir::Dim::D2;
};

constexpr Case kCases[] = {
    {.name = "nearest", .filter = Filter::Nearest},
    {.name = "nearest, texel centres", .texels_per_pixel = 1, .filter = Filter::Nearest},
    {.name = "bilinear"},
    {.name = "bilinear, texel centres", .texels_per_pixel = 1},
    {.name = "bilinear, repeat", .wrap = Wrap::Repeat},
    {.name = "bilinear, nearest level",
     .texels_per_pixel = 2.8f,
     .mip_filter = MipFilter::Nearest,
     .wrap = Wrap::Repeat},
    {.name = "trilinear, magnified", .mip_filter = MipFilter::Linear, .wrap = Wrap::Repeat},
    {.name = "trilinear", .texels_per_pixel = 2.8f, .mip_filter = MipFilter::Linear, .wrap = Wrap::Repeat},
    {.name = "trilinear, many seams",
     .texels_per_pixel = 11,
     .mip_filter = MipFilter::Linear,
     .wrap = Wrap::Repeat},
    {.name = "bilinear, cube", .dim = ir::Dim::Cube},
    {.name = "bilinear, sRGB", .format = Format::R8G8B8A8_SRGB},
    {.name = "bilinear, half floats", .format = Format::R16G16B16A16_SFLOAT},
    {.name = "bilinear, half floats, texel centres",
     .texels_per_pixel = 1,
     .format = Format::R16G16B16A16_SFLOAT},
    {.name = "bilinear, one float", .format = Format::R32_SFLOAT},
};

// A square of pixels, quad by quad.
struct Patch {
    ImageDescriptor descriptor;
    alignas(64) std::array<std::array<float, kPixels>, 2> coords;
    alignas(64) std::array<Lanes, 4> color;

    Patch(ImageDescriptor bound, float texels_per_pixel) : descriptor(bound) {
        for (unsigned i = 0; i < kPixels; ++i) {
            const unsigned x = i / 4 % (kPatchSide / 2) * 2 + i % 2;
            const unsigned y = i / 4 / (kPatchSide / 2) * 2 + i / 2 % 2;
            coords[0][i] = (x * texels_per_pixel + 8.5f) / kSide;
            coords[1][i] = (y * texels_per_pixel + 8.5f) / kSide;
        }
    }
};

Ref<Routine> compile(const Case& test, ImageClasses classes) {
    simd::Builder b(vector_lanes());
    const Value patch = b.argument();
    const simd::Variable offset = b.variable(b.scalar(0));
    b.do_while([&] {
        ImageRequest request{
            .image = {.shape = {.dim = test.dim}},
            .classes = classes,
            .view = b.load_scalar({patch, offsetof(Patch, descriptor.view)}, 8, Load::Invariant),
            .sampler = b.load_scalar({patch, offsetof(Patch, descriptor.sampler)}, 8, Load::Invariant),
            .has_quads = true};
        const auto coord = [&](size_t start) {
            return b.load({patch, int64_t(start), b.get(offset)}, Load::Ordered);
        };
        request[ir::ImageSource::Coord] = {coord(offsetof(Patch, coords)),
                                           coord(offsetof(Patch, coords) + 4 * kPixels)};
        request[ir::ImageSource::Coord][2] = b.fadd(request[ir::ImageSource::Coord][0], b.imm_float(1));
        const Components color = emit_image_op(b, request);
        for (unsigned i = 0; i < 4; ++i)
            b.store(simd::Address(patch, offsetof(Patch, color) + i * sizeof(Lanes)), color[i]);
        b.set(offset, b.s_add(b.get(offset), b.scalar(4 * b.lanes())));
        return b.s_ult(b.get(offset), b.scalar(4 * kPixels));
    });
    return compile_routine(b, test.name);
}

// The best of many short runs, which other work on the machine rarely spoils.
double measure(const Case& test) {
    Random random(0);
    const uint32_t levels = test.mip_filter == MipFilter::None ? 1 : std::bit_width(kSide);
    const uint32_t layers = test.dim == ir::Dim::Cube ? 6 : 1;
    const GuardedImage image(
        {.format = test.format, .extent = {kSide, kSide}, .levels = levels, .layers = layers}, random);
    const Ref<hal::View> view = create_view(
        image.get(), {.dim = test.dim, .format = test.format, .level_count = levels, .layer_count = layers});
    const Ref<hal::Sampler> sampler = create_sampler({.min_filter = test.filter,
                                                      .mag_filter = test.filter,
                                                      .mip_filter = test.mip_filter,
                                                      .wrap = {test.wrap, test.wrap},
                                                      .seamless_cube = true});
    Patch patch(
        make_descriptor(ir::ResourceKind::Texture, {.view = view.get(), .sampler = sampler.get()}).image,
        test.texels_per_pixel);
    const Ref<Routine> routine = compile(test, classes_of(patch.descriptor));

    constexpr unsigned kRuns = 100;
    constexpr unsigned kRepeats = 8;
    std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
    for (unsigned run = 0; run < kRuns; ++run) {
        const auto start = std::chrono::steady_clock::now();
        for (unsigned i = 0; i < kRepeats; ++i)
            routine->run(&patch);
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count() / (kRepeats * kPixels);
}

} // namespace
} // namespace tepui::cpu::test

int main(int argc, char** argv) {
    using namespace tepui::cpu::test;
    constexpr unsigned kRounds = 12;
    std::array<double, std::size(kCases)> best{};
    for (unsigned i = 0; i < kRounds * best.size(); ++i) {
        const size_t index = i % best.size();
        if (argc < 2 || std::string_view(kCases[index].name).find(argv[1]) != std::string_view::npos)
            best[index] = std::min(measure(kCases[index]), i == index ? HUGE_VAL : best[index]);
    }
    for (size_t i = 0; i < best.size(); ++i) {
        if (best[i])
            std::printf("%-38s %5.2f\n", kCases[i].name, best[i]);
    }
}
